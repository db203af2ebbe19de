#pragma once

// One row of c = a * b. The inner loop runs along rows, so that it vectorises without reordering any sum.
static inline void multiply_row(const float* __restrict a, const float* __restrict b, float* __restrict c,
                                long n, long row) {
  float* out = c + row * n;
  for (long column = 0; column < n; ++column) out[column] = 0;
  for (long k = 0; k < n; ++k) {
    for (long column = 0; column < n; ++column) out[column] += a[row * n + k] * b[k * n + column];
  }
}
