#include "matmul.h"

void matmul_serial(const float* a, const float* b, float* c, long n) {
  for (long row = 0; row < n; ++row) multiply_row(a, b, c, n, row);
}

void matmul_openmp(const float* a, const float* b, float* c, long n) {
#pragma omp parallel for schedule(runtime)
  for (long row = 0; row < n; ++row) multiply_row(a, b, c, n, row);
}
