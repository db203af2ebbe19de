#pragma once

#include <math.h>

enum { block = 16 };

// The accelerations of bodies `first` to `first + block`. The inner loop runs over those bodies, as SIMD
// lanes run over work-items, so a compiler can vectorise it without reordering any sum.
static inline void accelerate_block(const float* body, float* accel, long n, long first) {
  float x[block], y[block], z[block];
  float ax[block] = {0}, ay[block] = {0}, az[block] = {0};
  for (int i = 0; i < block; ++i) {
    const float* own = body + 4 * (first + i < n ? first + i : n - 1);
    x[i] = own[0];
    y[i] = own[1];
    z[i] = own[2];
  }
  for (long j = 0; j < n; ++j) {
    const float* other = body + 4 * j;
#pragma GCC unroll 1  // Unrolled first, the loop would no longer be vectorised.
    for (int i = 0; i < block; ++i) {
      const float dx = other[0] - x[i], dy = other[1] - y[i], dz = other[2] - z[i];
      const float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      const float strength = other[3] * inverse * inverse * inverse;
      ax[i] += dx * strength;
      ay[i] += dy * strength;
      az[i] += dz * strength;
    }
  }
  for (int i = 0; i < block && first + i < n; ++i) {
    float* out = accel + 4 * (first + i);
    out[0] = ax[i] / n;
    out[1] = ay[i] / n;
    out[2] = az[i] / n;
    out[3] = 0;
  }
}
