#include <stdlib.h>

void reference(float* matrix, long rows, long columns) {
  double* sums = (double*)calloc(columns, sizeof(double));
  for (long row = 0; row < rows; ++row) {
    for (long column = 0; column < columns; ++column) sums[column] += matrix[row * columns + column];
  }
  for (long row = 0; row < rows; ++row) {
    for (long column = 0; column < columns; ++column) matrix[row * columns + column] -= sums[column] / rows;
  }
  free(sums);
}
