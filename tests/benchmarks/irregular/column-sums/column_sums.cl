__kernel void sum_columns(__global const float* matrix, __global float* sums, int rows, int columns) {
  int column = get_global_id(0);
  if (column >= columns) return;
  float sum = 0;
  for (int row = 0; row < rows; row++) sum += matrix[row * columns + column];
  sums[column] = sum;
}
