__constant uint bases[] = {2, 3, 5, 7, 11, 13, 17, 19, 23};

// a * b / 2^64 modulo n, where inverse * n is 1 modulo 2^64.
ulong multiply(ulong a, ulong b, ulong n, ulong inverse) {
  ulong high = mul_hi(a, b);
  ulong correction = mul_hi(a * b * inverse, n);
  return high < correction ? high - correction + n : high - correction;
}

bool passes(ulong n) {
  ulong inverse = n;
  for (int i = 0; i < 5; i++) inverse *= 2 - n * inverse;
  ulong one = (0 - n) % n;
  int twos = 0;
  ulong odd = n - 1;
  for (; (odd & 1) == 0; odd >>= 1) twos++;

  for (int b = 0; b < 9; b++) {
    ulong base = 0;
    for (uint i = 0; i < bases[b]; i++) base = base + one >= n ? base + one - n : base + one;
    ulong x = one;
    for (ulong e = odd; e != 0; e >>= 1) {
      if (e & 1) x = multiply(x, base, n, inverse);
      base = multiply(base, base, n, inverse);
    }
    if (x == one) continue;
    for (int i = 1; i < twos && x != n - one; i++) x = multiply(x, x, n, inverse);
    if (x != n - one) return false;
  }
  return true;
}

__kernel void test_primes(__global const uint2* halves, __global uchar* is_prime) {
  int id = get_global_id(0);
  is_prime[id] = passes(upsample(halves[id].x, halves[id].y) | 1);
}
