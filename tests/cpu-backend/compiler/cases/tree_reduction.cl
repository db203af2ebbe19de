// launch: 1024 1 1 / 256 1 1
// launch: 16 1 1 / 8 1 1
// says: vectorised
// never says: gather
kernel void test(global uint* out, global const uint* in, int n) {
  local uint sums[256];
  const uint id = get_local_id(0);
  uint own = 0;
  for (uint i = get_global_id(0); i < n - 77; i += get_global_size(0)) own += in[i];
  sums[id] = own;
  for (uint s = get_local_size(0) / 2; s > 0; s /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < s) sums[id] += sums[id + s];
  }
  if (id == 0) out[get_group_id(0)] = sums[0];
}
