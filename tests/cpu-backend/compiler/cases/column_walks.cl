// launch: 320 1 1 / 64 1 1
// launch: 301 1 1 / 1 1 1
// says: take turns
// never says: gather
kernel void test(global uint* out, global const uint* in, int n) {
  const int column = get_global_id(0);
  if (column >= 301) return;
  uint sum = 0;
  for (int row = 0; row < n / 301; ++row) sum += in[row * 301 + column];
  for (int row = 0; row < n / 301 - column / 4; ++row) out[row * 301 + column] = in[row * 301 + column] - sum;
}
