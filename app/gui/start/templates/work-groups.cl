// Work-groups that share local memory.
kernel void group_sums(global const float* in, global float* sums, local float* part) {
  size_t me = get_local_id(0);
  part[me] = in[get_global_id(0)];
  for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < stride) part[me] += part[me + stride];
  }
  if (me == 0) sums[get_group_id(0)] = part[0];
}
