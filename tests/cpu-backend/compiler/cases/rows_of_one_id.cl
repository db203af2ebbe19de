// launch: 3500 1 1 / 50 1 1
// launch: 1234 1 1 / 1 1 1
// never says: scattered
// One id is cut into a column, a row and a layer. The last launch ends within a row.
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0), x = i % 100, y = i / 100 % 7, z = get_global_id(0) / 700;
  uint sum = get_global_size(0) * get_global_size(1) + get_global_id(1) + get_work_dim() + i % 300 + i / 150;
  for (int k = 0; k <= y; k++) sum += in[(z * 9 + k) * 130 + x] * in[y];
  out[(z * 7 + y) * 110 + x] = sum;
}
