#define N 8

__kernel void solve(__global const float* matrices, __global const float* sides, __global float* solutions) {
  __local float m[N][N + 1];
  int row = get_local_id(0), system = get_group_id(0);
  for (int r = 0; r < N; r++) m[r][row] = matrices[(system * N + r) * N + row];
  m[row][N] = sides[system * N + row];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int pivot = 0; pivot < N; pivot++) {
    if (row != pivot) {
      float factor = m[row][pivot] / m[pivot][pivot];
      for (int column = pivot; column <= N; column++) m[row][column] -= factor * m[pivot][column];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  solutions[system * N + row] = m[row][N] / m[row][row];
}
