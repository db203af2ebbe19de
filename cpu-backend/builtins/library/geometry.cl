// Geometric functions, compiled for each type and each number of LANES.

#include "real.h"

#if LANES == 1
typedef real vector;
#define LANE(v, i) (v)
#else
typedef real vector __attribute__((ext_vector_type(LANES)));
#define LANE(v, i) (v)[i]
#endif

BUILTIN real dot(vector a, vector b) {
  real sum = LANE(a, 0) * LANE(b, 0);
  for (int i = 1; i < LANES; ++i) sum = mad(LANE(a, i), LANE(b, i), sum);
  return sum;
}

#if LANES >= 3
BUILTIN vector cross(vector a, vector b) {
  vector result = 0;
  for (int i = 0; i < 3; ++i) result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
  return result;
}
#endif

/// Whether a sum of squares has lost nothing to overflow or underflow.
HELPER bool is_safe(real sum) {
  return (sum >= SMALLEST_NORMAL * 0x1p24f) & (sum < INF);
}

/// A power of two that makes safe the vector whose sum of squares was not.
HELPER real rescue_factor(real sum) {
  return pick(sum < 1, BY_TYPE(0x1p100, 0x1p600), BY_TYPE(0x1p-100, 0x1p-600));
}

BUILTIN real length(vector v) {
  if (LANES == 1) return fabs(LANE(v, 0));
  real sum = dot(v, v);
  real result = sqrt(sum);
  if (RARELY(!is_safe(sum))) {
    v *= rescue_factor(sum);
    result = sqrt(dot(v, v)) / rescue_factor(sum);
  }
  return result;
}

BUILTIN real distance(vector a, vector b) {
  return length(a - b);
}

BUILTIN vector normalize(vector v) {
  real sum = dot(v, v);
  if (RARELY(!is_safe(sum))) {
    v *= rescue_factor(sum);
    // Infinite components alone give the direction.
    const bool infinite = dot(v, v) == INF;
    for (int i = 0; i < LANES; ++i) {
      const real x = LANE(v, i);
      LANE(v, i) = pick(infinite, copysign(pick(fabs(x) == INF, REAL(1), REAL(0)), x), x);
    }
    sum = dot(v, v);
    sum = pick(sum == 0, 1, sum);
  }
  return v * rsqrt(sum);
}

#if BITS == 32
BUILTIN float fast_length(vector v) {
  return sqrt(dot(v, v));
}

BUILTIN float fast_distance(vector a, vector b) {
  return fast_length(a - b);
}

BUILTIN vector fast_normalize(vector v) {
  const float sum = dot(v, v);
  return v * pick(sum < FLT_MIN, 1, native_rsqrt(sum));
}

BUILTIN float relaxed_length(vector v) {
  return fast_length(v);
}

BUILTIN float relaxed_distance(vector a, vector b) {
  return fast_distance(a, b);
}
#endif
