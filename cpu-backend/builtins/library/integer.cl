// Integer functions, compiled for each number of BITS with and without a sign.

#include "prelude.h"

#if BITS == 8
#define SIGNED_TYPE char
#define SIGNED_WIDE short
#elif BITS == 16
#define SIGNED_TYPE short
#define SIGNED_WIDE int
#elif BITS == 32
#define SIGNED_TYPE int
#define SIGNED_WIDE long
#else
#define SIGNED_TYPE long
#endif

// T is the type, U its unsigned counterpart and Wide the type of twice its size.
typedef PASTE(u, SIGNED_TYPE) U;
#if SIGNED
typedef SIGNED_TYPE T;
#define Wide SIGNED_WIDE
#define GREATEST ((T)((U) - 1 >> 1))
#else
typedef U T;
#define Wide PASTE(u, SIGNED_WIDE)
#define GREATEST ((T) - 1)
#endif
#define LEAST ((T)~GREATEST)

BUILTIN T min(T x, T y) {
  return x < y ? x : y;
}

BUILTIN T max(T x, T y) {
  return x > y ? x : y;
}

BUILTIN T clamp(T x, T low, T high) {
  return min(max(x, low), high);
}

BUILTIN U abs_diff(T x, T y) {
  return (U)max(x, y) - (U)min(x, y);
}

BUILTIN U abs(T x) {
  return x < 0 ? -(U)x : (U)x;
}

BUILTIN T add_sat(T x, T y) {
  return __builtin_elementwise_add_sat(x, y);
}

BUILTIN T sub_sat(T x, T y) {
  return __builtin_elementwise_sub_sat(x, y);
}

BUILTIN T hadd(T x, T y) {
  return (x & y) + ((x ^ y) >> 1);
}

BUILTIN T rhadd(T x, T y) {
  return (x | y) - ((x ^ y) >> 1);
}

BUILTIN T clz(T x) {
  return __builtin_clzg((U)x, BITS);
}

BUILTIN T ctz(T x) {
  return __builtin_ctzg((U)x, BITS);
}

BUILTIN T popcount(T x) {
  return __builtin_popcountg((U)x);
}

BUILTIN T rotate(T x, T n) {
  return PASTE(__builtin_rotateleft, BITS)(x, n);
}

#if BITS < 64
BUILTIN T mul_hi(T x, T y) {
  return (Wide)x * y >> BITS;
}

BUILTIN T mad_sat(T x, T y, T z) {
  const Wide exact = (Wide)x * y + z;
  return exact > GREATEST ? GREATEST : exact < LEAST ? LEAST : exact;
}

// The linker gives all integer parameters the sign of the first.
BUILTIN Wide upsample(T high, T low) {
  return (ulong)high << BITS | (U)low;
}
#else
BUILTIN T mul_hi(T x, T y) {
  return (unsigned _BitInt(128))x * (unsigned _BitInt(128))y >> 64;
}

BUILTIN T mad_sat(T x, T y, T z) {
  const U low = (U)x * y + z;
  const T high = mul_hi(x, y) + (low < (U)z) - (z < 0);
  return high == -((T)low < 0) ? (T)low : high < 0 ? LEAST : GREATEST;
}
#endif

BUILTIN T mad_hi(T x, T y, T z) {
  return (U)mul_hi(x, y) + z;
}

#if BITS == 32
BUILTIN T mul24(T x, T y) {
  return (U)x * y;
}

BUILTIN T mad24(T x, T y, T z) {
  return (U)x * y + z;
}
#endif
