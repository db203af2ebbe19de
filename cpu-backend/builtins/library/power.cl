// Powers and roots.

#include "real.h"

PURE double __kl_host_pow(double, double), __kl_host_rootn(double, int);
PURE double __kl_host_cbrt(double), __kl_host_hypot(double, double);

/// a^y for a finite positive a and a finite y. The logarithm is carried as a sum of two numbers, since its
/// error is multiplied by up to the greatest exponent.
HELPER real pow_of_ordinary(real a, real y) {
  const bool subnormal = a < SMALLEST_NORMAL;
  real exponent;
  const real f = split_near_one(pick(subnormal, a * SUBNORMAL_SCALE, a), &exponent);
  exponent -= pick(subnormal, REAL(SUBNORMAL_SHIFT), REAL(0));

  // log2(1 + f) = c atanh(s), with s = f / (2 + f).
  const real c = REAL(2 * M_LOG2E);
  const real inverse = 1 / (2 + f);
  const real s = f * inverse;
  const real s_low = fma(-s, f, fma(s, -2, f)) * inverse;
  const real z = s * s;
  const real high = fma(c, s, exponent);
  const real small_terms = mad(s_low, mad(z, c, c), fma(c, s, exponent - high));
  const real low =
      mad(s, mad(z, pow_polynomial(z), BY_TYPE(0x1.4ae0c0p-25, 0x1.777d0ffda0d24p-55)), small_terms);

  const real rounded = at_most(at_least(y * (high + low), -WIDE_LIMIT), WIDE_LIMIT) + WIDE_ROUNDER;
  const real r = mad(y, low, fma(y, high, WIDE_ROUNDER - rounded));
  return scale_widely(exp2_near_zero(at_most(at_least(r, -1), 1)), rounded);
}

HELPER bool is_ordinary(real x, real y) {
  return (x > 0) & (x < INF) & (fabs(y) < INF);
}

/// a^y for a >= 0, given what `pow_of_ordinary` made of it. NaN stands for 0^0, inf^0 and 1^inf.
HELPER real extend_to_limits(real a, real y, real result) {
  const real direction = pick(a == 0, -1, at_most(a - 1, 1)) * y;
  const real limit = pick(direction > 0, INF, pick(direction < 0, 0, NOT_A_NUMBER));
  return pick(is_ordinary(a, y), result, limit);
}

BUILTIN real pow(real x, real y) {
  real result = pow_of_ordinary(fabs(x), y);
  if (RARELY(!is_ordinary(x, y))) {
    result = extend_to_limits(fabs(x), y, result);
    result = pick((y == 0) | (x == 1) | ((x == -1) & (fabs(y) == INF)), 1, result);
    result = pick(is_odd_integer(y), copysign(result, x), result);
    result = pick((x < 0) & (x > -INF) & (trunc(y) != y), NOT_A_NUMBER, result);
  }
  return result;
}

BUILTIN real powr(real x, real y) {
  real result = pow_of_ordinary(x, y);
  if (RARELY(!is_ordinary(x, y))) result = pick(x < 0, NOT_A_NUMBER, extend_to_limits(x, y, result));
  return result;
}

BUILTIN real pown(real x, int n) {
  if (BITS == 32 && RARELY((uint)n + (1 << 24) > 1 << 25)) return HOST(pow, x, n);
  return pow(x, REAL(n));
}

/// x^n for 0 <= n < 16, with at most n - 1 roundings.
HELPER real multiply_out(real x, int n) {
  const real x2 = x * x, x4 = x2 * x2;
  return pick(n & 1, x, 1) * pick(n & 2, x2, 1) * pick(n & 4, x4, 1) * pick(n & 8, x4 * x4, 1);
}

// The linker picks these when the exponent is a constant, so that all but one case fold away.

BUILTIN real constant_pow(real x, real y) {
  if (y == trunc(y) && y >= -6 && y < 16) return multiply_out(y < 0 ? 1 / x : x, (int)fabs(y));
  if (fabs(y) == 0.5f || fabs(y) == 1.5f || fabs(y) == 2.5f) {
    const real root = pick(x == -INF, INF, fabs(sqrt(x)));
    if (y < 0) return multiply_out(1 / root, (int)(-2 * y));
    return root * multiply_out(fabs(x), (int)y);
  }
  return pow(x, y);
}

BUILTIN real constant_pown(real x, int n) {
  return n >= -6 && n < 16 ? constant_pow(x, REAL(n)) : pown(x, n);
}

BUILTIN real rootn(real x, int n) {
  return HOST(rootn, x, n);
}

BUILTIN real rsqrt(real x) {
  return 1 / sqrt(x);
}

/// Raises the accuracy of r, an estimate of a^(-1/3), to the fourth power.
HELPER real refine_inverse_cbrt(real a, real r) {
  const real e = mad(-(a * r), r * r, 1);
  return mad(r * e, mad(e, mad(e, REAL(14.0 / 81), REAL(2.0 / 9)), REAL(1.0 / 3)), r);
}

BUILTIN real cbrt(real x) {
  // A number's top 32 bits are close to a linear function of its logarithm.
  const real a = fabs(x);
  const int top = to_bits(a) >> (BITS - 32);
  const float origin = 4.0 / 3 * (BIAS - 0.05) * (1 << (MANTISSA_BITS + 32 - BITS));
  real r = from_bits((ubits)(int)((float)top * (-1.0f / 3) + origin) << (BITS - 32));
  r = refine_inverse_cbrt(a, r);
  if (BITS == 64) r = refine_inverse_cbrt(a, r);
  const real y = a * r * r;
  real result = pick(x == 0, x, copysign(mad(fma(-y * y, y, a), r * r * REAL(1.0 / 3), y), x));
  if (RARELY(!is_positive_normal(a) & (x != 0))) result = HOST(cbrt, x);
  return result;
}

BUILTIN real hypot(real x, real y) {
  const real sum = mad(x, x, y * y);
  real result = sqrt(sum);
  if (RARELY(!((sum >= SMALLEST_NORMAL * 0x1p24f) & (sum < INF)) & ((x != 0) | (y != 0))))
    result = HOST(hypot, x, y);
  return result;
}
