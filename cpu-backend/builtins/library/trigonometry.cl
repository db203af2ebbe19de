// Trigonometric functions and their inverses.

#include "real.h"

PURE double __kl_host_sin(double), __kl_host_cos(double), __kl_host_tan(double);

// Three parts of pi / 2 reduce arguments up to here accurately enough.
#define REDUCTION_LIMIT BY_TYPE(0x1p18, 0x1p30)

/// r + quarter_turns pi / 2, with |r| about pi / 4 at most. Only the count's two low bits have a meaning.
typedef struct {
  real r;
  ubits quarter_turns;
} Angle;

HELPER Angle reduce(real a) {
  const real rounded = mad(a, REAL(M_2_PI), ROUNDER);
  const real n = rounded - ROUNDER;
  real r = fma(n, -REAL(M_PI_2), a);
  r = fma(n, BY_TYPE(0x1.777a5cp-25, -0x1.1a62633145c07p-54), r);
  r = fma(n, BY_TYPE(0x1.ee59dap-50, 0x1.f1976b7ed8fbcp-110), r);
  return (Angle){r, to_bits(rounded)};
}

/// The angle pi a, for a >= 0.
HELPER Angle reduce_half_turns(real a) {
  const real within_turn = mad(rint(0.5f * a), -2, a);
  const real rounded = mad(within_turn, 2, ROUNDER);
  return (Angle){mad(rounded - ROUNDER, -0.5f, within_turn) * REAL(M_PI), to_bits(rounded)};
}

// A sine and a cosine of one angle share everything but their last few instructions.
HELPER real sine(Angle angle, int extra_quarter_turns) {
  const real r = angle.r, z = r * r;
  const real s = mad(r * z, sin_polynomial(z), r);
  const real c = mad(z, cos_polynomial(z), 1);
  const ubits turns = angle.quarter_turns + extra_quarter_turns;
  return flip_sign(pick(turns & 1, c, s), turns << (BITS - 2));
}

// A convergent of Lambert's continued fraction gives the tangent or its inverse with one division.
HELPER real tangent(Angle angle) {
#if BITS == 32
  const real above[] = {-105.0 / 945, 1.0 / 945};
  const real below[] = {-420.0 / 945, 15.0 / 945};
#else
  const real d = 34459425;
  const real above[] = {-4729725 / d, 135135 / d, -990 / d, 1 / d};
  const real below[] = {-16216200 / d, 945945 / d, -13860 / d, 45 / d};
#endif
  const real r = angle.r, z = r * r;
  const real s = mad(r * z, horner(z, above, BITS / 16), r);
  const real c = mad(z, horner(z, below, BITS / 16), 1);
  const bool odd = angle.quarter_turns & 1;
  return pick(odd, -c, s) / pick(odd, s, c);
}

BUILTIN real sin(real x) {
  real result = flip_sign(sine(reduce(fabs(x)), 0), to_bits(x));
  if (RARELY(fabs(x) > REDUCTION_LIMIT)) result = HOST(sin, x);
  return result;
}

BUILTIN real cos(real x) {
  real result = sine(reduce(fabs(x)), 1);
  if (RARELY(fabs(x) > REDUCTION_LIMIT)) result = HOST(cos, x);
  return result;
}

BUILTIN real sincos(real x, real* cosine) {
  *cosine = cos(x);
  return sin(x);
}

BUILTIN real tan(real x) {
  real result = flip_sign(tangent(reduce(fabs(x))), to_bits(x));
  if (RARELY(fabs(x) > REDUCTION_LIMIT)) result = HOST(tan, x);
  return result;
}

// Adding zero turns -0 into +0.

BUILTIN real sinpi(real x) {
  return flip_sign(sine(reduce_half_turns(fabs(x)), 0) + 0, to_bits(x));
}

BUILTIN real cospi(real x) {
  return sine(reduce_half_turns(fabs(x)), 1) + 0;
}

BUILTIN real tanpi(real x) {
  const Angle angle = reduce_half_turns(fabs(x));
  const real on_axis = flip_sign(pick(angle.quarter_turns & 1, INF, 0), angle.quarter_turns << (BITS - 2));
  return flip_sign(pick(angle.r == 0, on_axis, tangent(angle)), to_bits(x));
}

/// The arctangent of t if 0 <= t <= 1, or that of 1 / t.
HELPER real atan_of_ratio(real t, bool inverted) {
  // Programs write pi as 4 atan(1).
  const real angle = pick(t == 1, REAL(M_PI_4), mad(t * (t * t), atan_polynomial(t * t), t));
  // What `M_PI_2` lacks of pi / 2.
  const real shortfall = BY_TYPE(-0x1.777a5cp-25, 0x1.1a62633145c07p-54);
  return pick(inverted, REAL(M_PI_2) - (angle - shortfall), angle);
}

BUILTIN real atan(real x) {
  const real a = fabs(x);
  return copysign(atan_of_ratio(pick(a > 1, 1 / a, a), a > 1), x);
}

BUILTIN real atan2(real y, real x) {
  const real ax = fabs(x), ay = fabs(y);
  const bool steep = ay > ax;
  const real ratio = pick(steep, ax, ay) / pick(steep, ay, ax);
  const real angle = atan_of_ratio(pick(ax == ay, pick(ax == 0, REAL(0), REAL(1)), ratio), steep);
  return copysign(pick(is_negative(x), REAL(M_PI) - angle, angle), y);
}

/// asin(a) for a <= 1/2, and acos(a) / 2 above.
HELPER real folded_asin(real a) {
  const real z = pick(a > 0.5f, mad(a, -0.5f, 0.5f), a * a);
  const real s = pick(a > 0.5f, sqrt(z), a);
  return mad(s * z, asin_polynomial(z), s);
}

BUILTIN real asin(real x) {
  const real angle = folded_asin(fabs(x));
  return copysign(pick(fabs(x) > 0.5f, mad(angle, -2, REAL(M_PI_2)), angle), x);
}

BUILTIN real acos(real x) {
  const real angle = copysign(folded_asin(fabs(x)), x);
  return pick(fabs(x) > 0.5f, mad(angle, 2, pick(x < 0, REAL(M_PI), 0)), REAL(M_PI_2) - angle);
}

// Dividing, unlike multiplying by 1 / pi, keeps right angles exact.

BUILTIN real asinpi(real x) {
  return asin(x) / REAL(M_PI);
}

BUILTIN real acospi(real x) {
  return acos(x) / REAL(M_PI);
}

BUILTIN real atanpi(real x) {
  return atan(x) / REAL(M_PI);
}

BUILTIN real atan2pi(real y, real x) {
  return atan2(y, x) / REAL(M_PI);
}
