// launch: 64 1 1 / 16 1 1
// launch: 61 1 1 / 1 1 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  const uint row = get_global_id(0), pitch = n / 64 - in[0] % 2 - 1;
  uint sum = 0;
  for (uint j = 0; j < pitch; ++j) sum = sum * 3 + in[n - (row + 1) * pitch + j] * in[j];
  out[row] = sum;
}
