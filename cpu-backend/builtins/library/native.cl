// The `native_` and `half_` functions of float, and the `relaxed_` ones that the linker substitutes under
// -cl-fast-relaxed-math. This file's divisions and square roots are marked as open to approximation.

#include "real.h"

BUILTIN float native_divide(float x, float y) {
  return x / y;
}

BUILTIN float native_recip(float x) {
  return 1 / x;
}

BUILTIN float native_sqrt(float x) {
  return __builtin_elementwise_sqrt(x);
}

BUILTIN float native_rsqrt(float x) {
  return 1 / __builtin_elementwise_sqrt(x);
}

// Subnormal results become zero, as on a GPU.
BUILTIN float native_exp2(float x) {
  x = at_most(at_least(x, -BIAS), BIAS + 1);
  const float n = floor(x);
  return mad(native_exp2_polynomial(x - n), x - n, 1) * from_exponent_field(to_bits(n + (ROUNDER + BIAS)));
}

BUILTIN float native_exp(float x) {
  return native_exp2(x * M_LOG2E_F);
}

BUILTIN float native_exp10(float x) {
  return native_exp2(x * REAL(M_LN10 / M_LN2));
}

BUILTIN float native_powr(float x, float y) {
  return native_exp2(y * log2(x));
}

// Counting in turns keeps any finite argument's result within [-1, 1], to an absolute error that grows with
// the argument, as on a GPU.
HELPER float fraction_of_turn(float x) {
  const float turns = x * REAL(M_1_PI / 2);
  return turns - rint(turns);
}

BUILTIN float native_sin(float x) {
  const float t = fraction_of_turn(x);
  return t * native_sin_polynomial(t * t);
}

BUILTIN float native_cos(float x) {
  const float t = fraction_of_turn(x);
  return mad(t * t, native_cos_polynomial(t * t), 1);
}

BUILTIN float native_tan(float x) {
  return native_sin(x) / native_cos(x);
}

BUILTIN float relaxed_sincos(float x, float* cosine) {
  *cosine = native_cos(x);
  return native_sin(x);
}

#define ALIAS(name, original)   \
  BUILTIN float name(float x) { \
    return original(x);         \
  }
ALIAS(native_log, log)
ALIAS(native_log2, log2)
ALIAS(native_log10, log10)

ALIAS(relaxed_sin, native_sin)
ALIAS(relaxed_cos, native_cos)

// These have error bounds and edge cases to keep, which the `native_` forms would miss.
ALIAS(half_exp, exp)
ALIAS(half_exp2, exp2)
ALIAS(half_exp10, exp10)
ALIAS(half_sqrt, sqrt)
ALIAS(half_rsqrt, rsqrt)
ALIAS(half_log, log)
ALIAS(half_log2, log2)
ALIAS(half_log10, log10)
ALIAS(half_sin, sin)
ALIAS(half_cos, cos)
ALIAS(half_tan, tan)

BUILTIN float half_powr(float x, float y) {
  return powr(x, y);
}
