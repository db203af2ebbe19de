// launch: 4096 1 1 / 64 1 1
// launch: 1024 1 1 / 4 1 1
// never says: scattered
kernel void test(global uint* out, global const uint* in, int n) {
  const uint i = get_global_id(0);
  out[n - 1 - i] = in[get_global_size(0) - 1 - i] + (i ^ 5) + (i ^ 31);
}
