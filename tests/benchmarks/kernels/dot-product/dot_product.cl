__kernel void dot_product(__global const double* a, __global const double* b, __global double* sums,
                          __local double* partial, int n) {
  const size_t lid = get_local_id(0);
  partial[lid] = 0.0;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) partial[lid] += a[i] * b[i];
  for (int offset = get_local_size(0) / 2; offset > 0; offset /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < offset) partial[lid] += partial[lid + offset];
  }
  if (lid == 0) sums[get_group_id(0)] = partial[0];
}
