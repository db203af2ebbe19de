#define TILE 16

__kernel void gemm(__global const float* a, __global const float* b, __global float* c, int n) {
  __local float a_tile[TILE][TILE];
  __local float b_tile[TILE][TILE];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int column = get_group_id(0) * TILE + tx, row = get_group_id(1) * TILE + ty;

  float sum = 0.0f;
  for (int start = 0; start < n; start += TILE) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < TILE; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}
