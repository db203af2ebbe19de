// launch: 3072 1 1 / 3 1 1
// launch: 512 4 2 / 2 2 2
// says: runs as one work-item
// says: one from each of as many work-groups
// never says: scatter
// Members differ in their branches, loops and private arrays, and take local memory for two types.
kernel void test(global uint* out, global const uint* in, int n) {
  local uint shared[8];
  const int size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  const int me = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  const int group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  const int groups = get_global_size(0) * get_global_size(1) * get_global_size(2) / size;
  if (get_global_id(0) >= n) return;
  uint own[2] = {in[me * groups + group], get_global_id(0) + 7 * get_global_id(1) + 31 * get_global_id(2)};
  for (uint round = 0; round <= in[group] % 8; ++round) {
    if (round == 2 || own[0] & 4) own[0] += own[1];
    for (uint left = own[0] & 3; left > 0; --left) own[1] = own[1] * 621 + (own[1] >> 7);
    ((local float*)shared)[me] = own[1] & 0xffff;
    barrier(CLK_LOCAL_MEM_FENCE);
    own[0] ^= shared[(me + 1) % size] + shared[0];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[me * groups + group] = own[0] - own[1];
}
