// Each work-group sums its block of numbers. The kernels differ only in how its work-items' sums are added.

float own_sum(global const float* values, int n, int block) {
  int start = get_group_id(0) * block;
  int end = min(start + block, n);
  float sum = 0;
  for (int i = start + get_local_id(0); i < end; i += get_local_size(0)) sum += values[i];
  return sum;
}

// A tree, with a barrier for each halving. The work-group's size is a power of two.
kernel void by_local_memory(global const float* values, global float* sums, int n, int block) {
  local float scratch[WG];
  int id = get_local_id(0);
  scratch[id] = own_sum(values, n, block);
  for (int half_size = WG / 2; half_size > 0; half_size /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < half_size) scratch[id] += scratch[id + half_size];
  }
  if (id == 0) sums[get_group_id(0)] = scratch[0];
}

#ifdef __opencl_c_subgroups
// Each sub-group adds in registers, and one barrier brings their sums together.
#ifdef SUB_GROUP
__attribute__((intel_reqd_sub_group_size(SUB_GROUP)))
#endif
kernel void by_sub_groups(global const float* values, global float* sums, int n, int block) {
  local float scratch[WG];
  float sum = sub_group_reduce_add(own_sum(values, n, block));
  if (get_sub_group_local_id() == 0) scratch[get_sub_group_id()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  // All sub-groups go on, since PoCL 7.1 writes nothing if only the first does.
  sum = 0;
  for (uint i = get_sub_group_local_id(); i < get_num_sub_groups(); i += get_sub_group_size()) sum += scratch[i];
  sum = sub_group_reduce_add(sum);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}
#endif
