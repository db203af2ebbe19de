// Logarithms, and the inverse hyperbolic functions.

#include "real.h"

PURE double __kl_host_asinh(double), __kl_host_acosh(double);

/// log(1 + f) + tail, for an f from `split_near_one` and a tiny tail.
HELPER real log_near_one(real f, real tail) {
#if BITS == 32
  return mad(f * f, log1p_polynomial(f), tail) + f;
#else
  // With s = f / (2 + f), the logarithm is 2 atanh(s), and 2 s = f - s f.
  const real s = f / (2 + f);
  return mad(s, mad(s * s, atanh_polynomial(s * s), -f), tail) + f;
#endif
}

HELPER real log_near_one(real f) {
#if BITS == 32
  return mad(f * f, log1p_polynomial(f), f);
#else
  const real s = f / (2 + f);
  return mad(s, mad(s * s, atanh_polynomial(s * s), -f), f);
#endif
}

enum Base { base_e, base_2, base_10 };

/// The logarithm of x 2^-shift, for a positive normal x.
HELPER real log_of_normal(real x, real shift, enum Base base) {
  real exponent;
  const real rest = log_near_one(split_near_one(x, &exponent));
  exponent -= shift;
  if (base == base_e) return mad(exponent, REAL(M_LN2), rest);
  if (base == base_2) return mad(rest, REAL(M_LOG2E), exponent);
  // The low part of log10(2) makes powers of ten come out whole.
  const real low = exponent * BY_TYPE(-0x1.ec10c0p-27, -0x1.9dc1da994fd21p-59);
  return fma(exponent, REAL(0x1.34413509f79ffp-2), fma(rest, REAL(M_LOG10E), low));
}

/// `result` if x is positive and finite, and otherwise the logarithm of x.
HELPER real unless_special(real x, real result) {
  return pick((x > 0) & (x < INF), result, pick(x == 0, -INF, pick(x < 0, NOT_A_NUMBER, x)));
}

HELPER real logarithm(real x, enum Base base) {
  real result = log_of_normal(x, 0, base);
  if (RARELY(!is_positive_normal(x)))
    result = unless_special(x, log_of_normal(x * SUBNORMAL_SCALE, SUBNORMAL_SHIFT, base));
  return result;
}

BUILTIN real log(real x) {
  return logarithm(x, base_e);
}

BUILTIN real log2(real x) {
  return logarithm(x, base_2);
}

BUILTIN real log10(real x) {
  return logarithm(x, base_10);
}

BUILTIN real log1p(real x) {
  const real sum = 1 + x;
  real exponent;
  const real f = split_near_one(sum, &exponent);
  // Near zero x itself serves. Elsewhere the sum's rounding error enters through the derivative.
  const real lost = pick(exponent == 0, 0, x - (sum - 1)) / sum;
  const real result = fma(exponent, REAL(M_LN2), log_near_one(pick(exponent == 0, x, f), lost));
  return unless_special(sum, copysign(result, x));
}

// Beyond this, squares overflow.
#define HUGE_ARGUMENT BY_TYPE(0x1p60, 0x1p500)

BUILTIN real asinh(real x) {
  const real a = fabs(x);
  if (RARELY(a > HUGE_ARGUMENT)) return HOST(asinh, x);
  return copysign(log1p(mad(a, a / (1 + sqrt(mad(a, a, 1))), a)), x);
}

BUILTIN real acosh(real x) {
  if (RARELY((x < 1) | (x > HUGE_ARGUMENT))) return HOST(acosh, x);
  const real t = x - 1;
  return log1p(t + sqrt(mad(t, t, 2 * t)));
}

BUILTIN real atanh(real x) {
  const real a = fabs(x);
  return copysign(0.5f * log1p(pick(a > 1, NOT_A_NUMBER, 2 * a / (1 - a))), x);
}
