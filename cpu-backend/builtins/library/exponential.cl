// Exponentials, and the hyperbolic and error functions that are made from them.

#include "real.h"

HELPER real limit(real x, real bound) {
  return at_most(at_least(x, -bound), bound);
}

// Each limits its argument to well beyond overflow and underflow: a product that is merely subnormal is
// very slow on Intel's processors, and one that underflows to zero is not.

BUILTIN real exp(real x) {
  x = limit(x, WIDE_LIMIT * REAL(M_LN2));
  const real rounded = mad(x, REAL(M_LOG2E), WIDE_ROUNDER);
  const real r = reduce_by_ln2(x, rounded - WIDE_ROUNDER);
  return scale_widely(mad(exp_polynomial(r), r, 1), rounded);
}

BUILTIN real exp2(real x) {
  x = limit(x, WIDE_LIMIT);
  const real rounded = x + WIDE_ROUNDER;
  return scale_widely(exp2_near_zero(x - (rounded - WIDE_ROUNDER)), rounded);
}

BUILTIN real exp10(real x) {
  const real log2_10 = REAL(0x1.a934f0979a371p+1);
  x = limit(x, WIDE_LIMIT / log2_10);
  const real rounded = mad(x, log2_10, WIDE_ROUNDER);
  const real r = fma(x, log2_10, WIDE_ROUNDER - rounded);
  return scale_widely(exp2_near_zero(mad(x, BY_TYPE(0x1.2f346ep-24, 0x1.7f2495fb7fa6dp-53), r)), rounded);
}

HELPER real expm1_near_zero(real x) {
  return mad(x * x, expm1_polynomial(x), x);
}

/// exp(x + tail) / 2, which stays finite a little further than exp.
HELPER real half_of_exp(real x, real tail) {
  const real rounded = mad(x, REAL(M_LOG2E), WIDE_ROUNDER);
  return scale_widely(mad(expm1_near_zero(reduce_by_ln2(x, rounded - WIDE_ROUNDER) + tail), 0.5f, 0.5f),
                      rounded);
}

/// Right for -BIAS / 2 < x < log(2) (BIAS + 2), except where the result is zero or subnormal.
HELPER real expm1_in_range(real x) {
  const real rounder = ROUNDER + (BIAS - 1);
  const real rounded = mad(x, REAL(M_LOG2E), rounder);
  const real half_scale = from_exponent_field(to_bits(rounded));
  return 2 * fma(expm1_near_zero(reduce_by_ln2(x, rounded - rounder)), half_scale, half_scale - 0.5f);
}

BUILTIN real expm1(real x) {
  const real result = expm1_in_range(at_most(at_least(x, -50), REAL(M_LN2) * (BIAS + 1.25f)));
  return pick(fabs(x) < 0x1p-60f, x, result);
}

BUILTIN real cosh(real x) {
  const real h = half_of_exp(at_most(fabs(x), BIAS), -0.0f);
  return h + 0.25f / h;
}

BUILTIN real sinh(real x) {
  const real a = fabs(x);
  const real h = half_of_exp(at_most(a, BIAS), -0.0f);
  return copysign(pick(a < 1, mad(a * (a * a), sinh_polynomial(a * a), a), h - 0.25f / h), x);
}

BUILTIN real tanh(real x) {
  // Doubling first keeps a subnormal argument's last bit.
  const real e = expm1_in_range(at_most(2 * fabs(x), 50));
  return copysign(e / (e + 2), x);
}

HELPER real erfc_of_magnitude(real a) {
  a = at_most(a, BY_TYPE(13, 28));
  const real square = a * a;
  const real scaled = erfc_polynomial((a - 3) / (a + 3)) / (a + 0.5f);
  return half_of_exp(-square, fma(-a, a, square)) * scaled;
}

BUILTIN real erfc(real x) {
  const real result = erfc_of_magnitude(fabs(x));
  return pick(x == 0, 1, pick(x < 0, 2 - result, result));
}

BUILTIN real erf(real x) {
#if BITS == 32
  const real a = at_most(fabs(x), 4);
  const real exponent = a * erf_polynomial(a);
  return copysign(pick(a < 0x1p-60f, exponent, expm1_in_range(-exponent)), x);
#else
  if (fabs(x) < 1) return x * erf_polynomial(x * x);
  return copysign(1 - erfc_of_magnitude(fabs(x)), x);
#endif
}

PURE double __kl_host_tgamma(double), __kl_host_lgamma(double);

BUILTIN real tgamma(real x) {
  return HOST(tgamma, x);
}

BUILTIN real lgamma(real x) {
  return HOST(lgamma, x);
}

BUILTIN real lgamma_r(real x, int* sign) {
  const bool pole = (x <= 0) & (floor(x) == x);
  *sign = pole ? 0 : x < 0 && is_odd_integer(floor(x)) ? -1 : 1;
  return lgamma(x);
}
