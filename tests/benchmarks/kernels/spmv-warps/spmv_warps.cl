#define WARP 32

__kernel void spmv(__global const float* values, __global const float* x, __global const int* columns,
                   __global const int* starts, __global float* y) {
  __local volatile float partial[128];
  const int t = get_local_id(0), lane = t & (WARP - 1);
  const int row = get_group_id(0) * (get_local_size(0) / WARP) + t / WARP;

  float sum = 0;
  for (int j = starts[row] + lane; j < starts[row + 1]; j += WARP) sum += values[j] * x[columns[j]];
  partial[t] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = WARP / 2; s > 0; s >>= 1) {
    if (lane < s) partial[t] += partial[t + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) y[row] = partial[t];
}
