__kernel void spmv(__global const float* values, __global const float* x, __global const int* columns,
                   __global const int* lengths, int n, __global float* y) {
  int row = get_global_id(0);
  if (row >= n) return;
  float sum = 0;
  int length = lengths[row];
  for (int k = 0; k < length; k++) sum += values[k * n + row] * x[columns[k * n + row]];
  y[row] = sum;
}
