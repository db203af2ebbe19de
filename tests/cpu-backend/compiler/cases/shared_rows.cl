// launch: 64 32 1 / 16 8 1
// launch: 52 20 1 / 4 4 1
// says: rows at a time
// never says: gather
kernel void test(global uint* out, global const uint* in, int n) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= 50 || y >= 19) return;
  for (int k = 0; k < n / 700; ++k) out[y * 50 + x] += in[n - 1 - (18 - y) * 100 - k] * in[k * 700 + x] / (in[y] % 3);
}
