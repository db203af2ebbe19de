// launch: 96 64 1 / 16 16 1
// launch: 30 12 1 / 1 1 1
// says: rows at a time
kernel void test(global uint* out, global const uint* in, int n) {
  const int x = get_global_id(0), y = get_global_id(1);
  out[x * get_global_size(1) + y] = in[y * get_global_size(0) + x];
}
