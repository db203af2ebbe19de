// launch: 1024 1 1 / 64 1 1
// says: take turns
// never says: gather
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  global const uint* row = in + i / 256 * 256;
  global const uint* column = in + i % 256;
  uint sum = 0;
  for (int k = 0; k < n / 256; ++k, column += 256) sum = sum * 3 + *row++ * *column;
  out[i] = sum + column[-256];
}
