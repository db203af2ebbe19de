// For files that are compiled twice, with `real` as float and as double.
#pragma once

#include "polynomials.h"
#include "prelude.h"

#if BITS == 32
#define real float
#define BY_TYPE(for_float, for_double) ((float)(for_float))
typedef uint ubits;
#define MANTISSA_BITS 23
#define BIAS 127
#else
#define real double
#define BY_TYPE(for_float, for_double) (for_double)
typedef ulong ubits;
#define MANTISSA_BITS 52
#define BIAS 1023
#endif

#define REAL(x) ((real)(x))
#define INF REAL(INFINITY)
#define NOT_A_NUMBER REAL(NAN)
#define SMALLEST_NORMAL BY_TYPE(FLT_MIN, DBL_MIN)
#define SIGN_BIT ((ubits)1 << (BITS - 1))
#define MANTISSA_MASK (((ubits)1 << MANTISSA_BITS) - 1)

// Adding this rounds a small number to an integer, and leaves that integer in the sum's low bits.
#define ROUNDER BY_TYPE(0x1.8p23, 0x1.8p52)

// Multiplying by this makes any subnormal number normal.
#define SUBNORMAL_SHIFT 64
#define SUBNORMAL_SCALE 0x1p64f

// Rare ranges go to the C library, in a precision that leaves the error bound to spare.
#define HOST(name, ...) REAL(__kl_host_##name(__VA_ARGS__))

// The built-ins that other built-ins use.
BUILTIN real fabs(real x), floor(real x), rint(real x), trunc(real x), sqrt(real x), rsqrt(real x);
BUILTIN real exp(real x), exp2(real x), exp10(real x), log(real x), log2(real x), log10(real x),
    log1p(real x);
BUILTIN real sin(real x), cos(real x), tan(real x), native_rsqrt(real x), native_sqrt(real x);
BUILTIN real copysign(real x, real y), fmin(real x, real y), fmax(real x, real y), powr(real x, real y);
BUILTIN real fma(real a, real b, real c), mad(real a, real b, real c);

HELPER ubits to_bits(real x) {
  return __builtin_astype(x, ubits);
}

HELPER real from_bits(ubits bits) {
  return __builtin_astype(bits, real);
}

HELPER bool is_negative(real x) {
  return to_bits(x) & SIGN_BIT;
}

HELPER bool is_positive_normal(real x) {
  return to_bits(x) - to_bits(SMALLEST_NORMAL) < to_bits(INF) - to_bits(SMALLEST_NORMAL);
}

HELPER bool is_odd_integer(real x) {
  return (trunc(x) == x) & (trunc(0.5f * x) * 2 != x);
}

/// `x`, negated if the top bit of `bits` is set.
HELPER real flip_sign(real x, ubits bits) {
  return from_bits(to_bits(x) ^ (bits & SIGN_BIT));
}

// One instruction each. A NaN in `x` passes through.
HELPER real at_least(real x, real low) {
  return pick(x < low, low, x);
}

HELPER real at_most(real x, real high) {
  return pick(x > high, high, x);
}

/// 2^(n - BIAS), for the n in the low bits.
HELPER real from_exponent_field(ubits n) {
  return from_bits(n << MANTISSA_BITS);
}

// Adding this rounds to an integer n, in the form that `scale_widely` takes. |n| must be under 2 BIAS - 2.
#define WIDE_ROUNDER (ROUNDER + 2 * BIAS)
#define WIDE_LIMIT REAL(2 * BIAS - 4)

/// x 2^n for x near 1, with a single rounding when the result is subnormal.
HELPER real scale_widely(real x, real rounded) {
  const ubits first = (to_bits(rounded) >> 1) << MANTISSA_BITS;
  return x * from_bits(first) * from_bits((to_bits(rounded) << MANTISSA_BITS) - first);
}

/// 2^x for |x| <= 1/2.
HELPER real exp2_near_zero(real x) {
  return mad(exp2_polynomial(x), x, 1);
}

/// x - n log(2), for the nearest such multiple.
HELPER real reduce_by_ln2(real x, real n) {
  return fma(n, BY_TYPE(0x1.05c610p-29, -0x1.abc9e3b39803fp-56), fma(n, -REAL(M_LN2), x));
}

/// Splits a positive normal number into m 2^exponent with m in [sqrt(1/2), sqrt(2)), and returns m - 1.
HELPER real split_near_one(real x, real* exponent) {
  const ubits start = to_bits(REAL(M_SQRT1_2));
#if BITS == 32
  const ubits offset = to_bits(x) - start;
  *exponent = (int)offset >> MANTISSA_BITS;
#else
  // AVX2 can neither shift nor convert signed 64-bit integers.
  const ubits offset = to_bits(x) - start + to_bits(1);
  *exponent = from_bits(offset >> MANTISSA_BITS | to_bits(ROUNDER)) - (ROUNDER + BIAS);
#endif
  return from_bits((offset & MANTISSA_MASK) + start) - 1;
}
