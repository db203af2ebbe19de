// launch: 200 1 1 / 8 1 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  const uint a = in[i], b = in[i + 1] >> (i % 32);
  if (b % 4 == 0) return;
  out[i] = a / b + a % b + mul_hi(a, b) * 3 + mul_hi(a, 0xD2511F53u) * 5 + mul_hi(in[7], b);
  out[200 + i] = (int)a / -(int)b + (int)a % (int)b;
  out[400 + i] = ((ulong)a << 20) / (b % 4) + (short)a / (short)(b | 1);
  // Divisors that all share, with dividends at and beside their multiples; and 64-bit operands that are small.
  for (int k = 0; k < 32; k++) {
    const uint d = in[5000 + k] >> k | 1, whole = a - a % d;
    out[600 + i] += whole / d + (whole - 1) / d * 3 + ~0u / d + (int)whole / -(int)d * 5 + (int)(a | 1) % (int)d;
    out[800 + i] += get_global_id(0) % (long)(d >> 1 | 1) + (long)(int)(a >> k) / (long)(d >> 1 | 1);
  }
}
