// launch: 4096 1 1 / 4 1 1
// says: one from each of as many work-groups
// never says: runs as one work-item
// never says: scalar
// Some members leave before the barriers, so the groups are bundled and not joined.
kernel void test(global uint* out, global const uint* in, int n) {
  local uint shared[4];
  const int me = get_local_id(0);
  shared[me] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (me > 1 && shared[me] % 3 == 0) return;
  const uint mine = shared[me] * 5 + shared[me ^ 1];
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[me] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = shared[me & 1] + mine;
}
