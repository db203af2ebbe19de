// The few functions of half that cannot be computed in float and rounded, as the linker does for the rest.

#include "prelude.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

BUILTIN float fract(float x, float* whole);

BUILTIN half fma(half a, half b, half c) {
  return (double)a * (double)b + (double)c;
}

BUILTIN half fract(half x, half* whole) {
  float floor;
  const float fraction = fract((float)x, &floor);
  *whole = floor;
  return fraction > 0x1.ffcp-1f ? 0x1.ffcp-1f : fraction;
}

BUILTIN half nan(ushort code) {
  return as_half((ushort)(0x7e00 | (code & 0x1ff)));
}

BUILTIN half nextafter(half x, half y) {
  const ushort next = x == 0 ? (as_ushort(y) & 0x8000) | 1 : as_ushort(x) + ((x < y) == (x > 0) ? 1 : -1);
  return x != x || y != y ? x + y : x == y ? y : as_half(next);
}
