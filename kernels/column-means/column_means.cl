// Subtracts from each column of a matrix, stored by rows, that column's mean. One work-item for each column.
kernel void subtract_means(global float* matrix, int rows, int columns) {
  size_t column = get_global_id(0);
  if (column >= columns) return;
  float sum = 0;
  for (size_t row = 0; row < rows; ++row) sum += matrix[row * columns + column];
  float mean = sum / rows;
  for (size_t row = 0; row < rows; ++row) matrix[row * columns + column] -= mean;
}
