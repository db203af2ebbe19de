// launch: 203 1 1 / 7 1 1
// says: vectorised
// never says: scalar
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  uint sum = 0;
  int outer = 0;
  for (; outer < in[i] % 9; ++outer) {
    for (int inner = 0;; ++inner) {
      sum = sum * 3 + in[inner + outer];
      if (sum % 61 == 0) goto done;
      if (inner == 6) break;
      if (sum & 4) continue;
      if (sum % 7 == 0) break;
      out[1000 + i] += inner;
    }
  }
  sum ^= 0x55;
done:
  out[i] = sum + outer;
}
