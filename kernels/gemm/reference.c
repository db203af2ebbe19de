#include <stdlib.h>

void reference(const float* a, const float* b, float* c, long n) {
#pragma omp parallel for
  for (long row = 0; row < n; ++row) {
    double* sums = (double*)calloc(n, sizeof(double));
    for (long k = 0; k < n; ++k) {
      for (long column = 0; column < n; ++column) sums[column] += (double)a[row * n + k] * b[k * n + column];
    }
    for (long column = 0; column < n; ++column) c[row * n + column] = (float)sums[column];
    free(sums);
  }
}
