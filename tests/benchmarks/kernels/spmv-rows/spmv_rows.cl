__kernel void spmv(__global const float* restrict values, __global const float* restrict x,
                   __global const int* restrict columns, __global const int* restrict starts, int n,
                   __global float* restrict y) {
  int row = get_global_id(0);
  if (row < n) {
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
    y[row] = sum;
  }
}
