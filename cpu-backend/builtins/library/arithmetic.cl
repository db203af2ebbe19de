// Maths functions with exact results, and the common functions.

#include "real.h"

PURE double __kl_host_fmod(double, double), __kl_host_remainder(double, double), __kl_host_ldexp(double, int);
PURE int __kl_host_quotient(double, double);

#define FROM_INSTRUCTION(name, instruction)        \
  BUILTIN real name(real x) {                      \
    return __builtin_elementwise_##instruction(x); \
  }
FROM_INSTRUCTION(fabs, abs)
FROM_INSTRUCTION(ceil, ceil)
FROM_INSTRUCTION(floor, floor)
FROM_INSTRUCTION(trunc, trunc)
FROM_INSTRUCTION(rint, rint)
FROM_INSTRUCTION(round, round)
FROM_INSTRUCTION(sqrt, sqrt)

BUILTIN real copysign(real x, real y) {
  return __builtin_elementwise_copysign(x, y);
}

BUILTIN real fmin(real x, real y) {
  return __builtin_elementwise_minnum(x, y);
}

BUILTIN real fmax(real x, real y) {
  return __builtin_elementwise_maxnum(x, y);
}

BUILTIN real fma(real a, real b, real c) {
  return __builtin_elementwise_fma(a, b, c);
}

BUILTIN real mad(real a, real b, real c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

BUILTIN real fdim(real x, real y) {
  return pick(x <= y, 0, x - y);
}

BUILTIN real maxmag(real x, real y) {
  return pick(fabs(x) > fabs(y), x, pick(fabs(y) > fabs(x), y, fmax(x, y)));
}

BUILTIN real minmag(real x, real y) {
  return pick(fabs(x) < fabs(y), x, pick(fabs(y) < fabs(x), y, fmin(x, y)));
}

BUILTIN real nan(ubits code) {
  return from_bits(to_bits(INF) | (ubits)1 << (MANTISSA_BITS - 1) | (code & MANTISSA_MASK));
}

BUILTIN real nextafter(real x, real y) {
  const real neighbour = from_bits(to_bits(x) + ((x < y) == (x > 0) ? 1 : -1));
  const real next = pick(x == 0, copysign(from_bits(1), y), neighbour);
  return pick(__builtin_isunordered(x, y), x + y, pick(x == y, y, next));
}

BUILTIN real modf(real x, real* whole) {
  *whole = trunc(x);
  return copysign(pick(fabs(x) == INF, 0, x - trunc(x)), x);
}

BUILTIN real fract(real x, real* whole) {
  *whole = floor(x);
  const real fraction = at_most(x - floor(x), from_bits(to_bits(1) - 1));
  return pick((fabs(x) == INF) | (x == 0), copysign(0, x), fraction);
}

HELPER bool is_finite_nonzero(real x) {
  return (fabs(x) > 0) & (fabs(x) < INF);
}

BUILTIN real frexp(real x, int* exponent) {
  const bool subnormal = fabs(x) < SMALLEST_NORMAL;
  const ubits bits = to_bits(pick(subnormal, x * SUBNORMAL_SCALE, x));
  const int found =
      (int)((bits & ~SIGN_BIT) >> MANTISSA_BITS) - (BIAS - 1) - (subnormal ? SUBNORMAL_SHIFT : 0);
  *exponent = is_finite_nonzero(x) ? found : 0;
  return pick(is_finite_nonzero(x), from_bits((bits & (SIGN_BIT | MANTISSA_MASK)) | to_bits(0.5f)), x);
}

BUILTIN int ilogb(real x) {
  int exponent;
  frexp(x, &exponent);
  return is_finite_nonzero(x) ? exponent - 1 : x == 0 ? FP_ILOGB0 : FP_ILOGBNAN;
}

BUILTIN real logb(real x) {
  return pick(is_finite_nonzero(x), REAL(ilogb(x)), pick(x == 0, -INF, fabs(x)));
}

BUILTIN real ldexp(real x, int n) {
  if (RARELY((uint)n + (BIAS - 1) >= 2 * BIAS)) return HOST(ldexp, x, n);
  return x * from_exponent_field(n + BIAS);
}

BUILTIN real fmod(real x, real y) {
  // A quotient that was rounded up to an integer is one too large, and the remainder is still exact.
  const real quotient = trunc(fabs(x) / fabs(y));
  const real rest = fma(-quotient, fabs(y), fabs(x));
  real result = copysign(pick(rest < 0, rest + fabs(y), rest), x);
  if (RARELY(!((quotient < BY_TYPE(0x1p23, 0x1p52)) & (fabs(y) < INF)))) result = HOST(fmod, x, y);
  return result;
}

BUILTIN real remainder(real x, real y) {
  return HOST(remainder, x, y);
}

BUILTIN real remquo(real x, real y, int* quotient) {
  *quotient = __kl_host_quotient(x, y);
  return remainder(x, y);
}

BUILTIN real max(real x, real y) {
  return at_least(x, y);
}

BUILTIN real min(real x, real y) {
  return at_most(x, y);
}

BUILTIN real clamp(real x, real low, real high) {
  return fmin(fmax(x, low), high);
}

BUILTIN real degrees(real radians) {
  return radians * REAL(57.29577951308232087680);
}

BUILTIN real radians(real degrees) {
  return degrees * REAL(0.01745329251994329576924);
}

BUILTIN real mix(real x, real y, real a) {
  return mad(y - x, a, x);
}

BUILTIN real step(real edge, real x) {
  return pick(x < edge, REAL(0), REAL(1));
}

BUILTIN real smoothstep(real low, real high, real x) {
  const real t = clamp((x - low) / (high - low), 0, 1);
  return t * t * mad(t, -2, 3);
}

BUILTIN real sign(real x) {
  return pick(fabs(x) > 0, copysign(1, x), pick(x == 0, x, 0));
}

BUILTIN real half_divide(real x, real y) {
  return x / y;
}

BUILTIN real half_recip(real x) {
  return 1 / x;
}
