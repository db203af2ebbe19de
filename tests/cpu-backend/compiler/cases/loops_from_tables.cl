// launch: 512 1 1 / 64 1 1
// The inner loop's bounds come from a table, and are known once the outer loop is unrolled.
constant int reach[5] = {0, 2, -1, 3, 1};
kernel void test(global uint* out, global const uint* in, int n) {
  uint sum = 1;
  for (int row = 0; row < 5; ++row)
    for (int i = -reach[row]; i <= reach[row]; ++i) sum = sum * 5 + in[600 * row + get_global_id(0) + 3 + i];
  out[get_global_id(0)] = sum;
}
