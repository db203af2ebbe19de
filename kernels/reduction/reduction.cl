// Sums in two launches: each work-group writes a partial sum, and then one work-group adds those up.

// The sum of `value` over the work-group, whose size is a power of two.
float group_sum(float value, local float* scratch) {
  int lane = get_local_id(0);
  scratch[lane] = value;
  for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < half_size) scratch[lane] += scratch[lane + half_size];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return scratch[0];
}

// One number for each work-item.
kernel void sum_tree(global const float* in, global float* out, int n, local float* scratch) {
  int i = get_global_id(0);
  float sum = group_sum(i < n ? in[i] : 0, scratch);
  if (get_local_id(0) == 0) out[get_group_id(0)] = sum;
}

// Each work-item first adds up many numbers of its work-group's block.
kernel void sum_blocks(global const float* in, global float* out, int n, int block, local float* scratch) {
  int start = get_group_id(0) * block;
  int end = min(start + block, n);
  float own = 0;
  for (int i = start + get_local_id(0); i < end; i += get_local_size(0)) own += in[i];
  float sum = group_sum(own, scratch);
  if (get_local_id(0) == 0) out[get_group_id(0)] = sum;
}
