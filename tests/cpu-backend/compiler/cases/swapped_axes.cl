// launch: 40 64 1 / 8 8 1
// says: along dimension 1
// never says: gather
kernel void test(global uint* out, global const uint* in, int n) {
  const size_t row = get_global_id(0), column = get_global_id(1);
  out[row * 64 + column] = in[row * 64 + column] + in[row];
}
