// Image reads and writes. The linker passes the image's shape as constants, and coordinates padded with
// zeros.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "pixel.h"

#define ADDRESS_MODE(sampler) ((sampler) & 0xe)

// Large helpers stay out of line in the library, which keeps it quick to load.
#define SHARED static __attribute__((noinline))

HELPER int4 extent_of(Image image) {
  return (int4)(image->width, image->height, image->depth, 1);
}

HELPER int4 clamp_to_edge(int4 at, int4 extent) {
  return __builtin_elementwise_max(__builtin_elementwise_min(at, extent - 1), (int4)0);
}

/// Rounds down to an integer that is safe to convert, whatever the coordinate.
HELPER int4 floor_to_int(float4 x) {
  x = x > -0x1p30f ? x : -0x1p30f;
  return CONVERT(__builtin_elementwise_floor(x < 0x1p30f ? x : 0x1p30f), int4);
}

/// All ones in the lanes of the first `dimensions` axes.
HELPER int4 axes(int dimensions) {
  return (int4)(0, 1, 2, 3) < dimensions;
}

/// Where a read may look: always inside the image, so that no coordinate can fault.
typedef struct {
  int4 at;
  bool border;  ///< the border colour replaces the pixel
} Texel;

HELPER Texel locate(Image image, int dimensions, bool arrayed, ulong sampler, int4 at, int layer) {
  at &= axes(dimensions);
  Texel texel = {clamp_to_edge(at, extent_of(image)) & axes(dimensions), false};
  const int4 moved = texel.at != at;
  texel.border = (ADDRESS_MODE(sampler) == CLK_ADDRESS_CLAMP) & ((moved.x | moved.y | moved.z) != 0);
  if (arrayed) texel.at.z = clamp_to_edge((int4)layer, (int4)image->array_size).x;
  return texel;
}

enum Kind { float_kind, int_kind, uint_kind };

SHARED uint4 fetch(Image image, int4 at, bool border, enum Kind kind) {
  uint4 channels = load_channels(image, at) & (border ? 0 : UINT_MAX);
  if (kind == float_kind) channels = as_uint4(decode_floats(image, channels));
  if (kind == int_kind) channels = as_uint4(sign_extend(image, channels));
  return to_rgba(image, channels, kind == float_kind ? as_uint(1.0f) : 1);
}

/// Coordinates in pixels, folded into the image by the repeating address modes.
HELPER float4 to_pixels(Image image, ulong sampler, float4 at) {
  if (ADDRESS_MODE(sampler) == CLK_ADDRESS_REPEAT) at -= __builtin_elementwise_floor(at);
  if (ADDRESS_MODE(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
    at = __builtin_elementwise_abs(at - 2 * __builtin_elementwise_rint(0.5f * at));
  return sampler & CLK_NORMALIZED_COORDS_TRUE ? at * CONVERT(extent_of(image), float4) : at;
}

HELPER int4 wrap(Image image, ulong sampler, int4 at) {
  const int4 extent = extent_of(image);
  return ADDRESS_MODE(sampler) == CLK_ADDRESS_REPEAT ? at + (extent & (at < 0)) - (extent & (at >= extent))
                                                     : at;
}

uint4 __kl_read_at_int(Image image, int dimensions, bool arrayed, enum Kind kind, ulong sampler, int4 at) {
  const Texel texel = locate(image, dimensions, arrayed, sampler, at, dimensions == 1 ? at.y : at.z);
  return fetch(image, texel.at, texel.border, kind);
}

uint4 __kl_read_at_float(Image image, int dimensions, bool arrayed, enum Kind kind, ulong sampler,
                         float4 at) {
  const int layer = floor_to_int((float4)rint(dimensions == 1 ? at.y : at.z)).x;
  at = to_pixels(image, sampler, at);
  if (kind != float_kind || !(sampler & CLK_FILTER_LINEAR)) {
    const Texel texel =
        locate(image, dimensions, arrayed, sampler, wrap(image, sampler, floor_to_int(at)), layer);
    return fetch(image, texel.at, texel.border, kind);
  }

  // What lies outside is undefined in this mode, yet every read along an edge blends it in. Other CPU drivers
  // give the border colour.
  if (ADDRESS_MODE(sampler) == CLK_ADDRESS_NONE) sampler |= CLK_ADDRESS_CLAMP;
  at -= 0.5f;
  const int4 first = floor_to_int(at);
  const float4 fraction = at - __builtin_elementwise_floor(at);
  float4 sum = 0;
#pragma clang loop unroll(full)
  for (int corner = 0; corner < 1 << dimensions; ++corner) {
    const int4 far = (corner & (int4)(1, 2, 4, 8)) != 0;
    const float4 weights = axes(dimensions) ? (far ? fraction : 1 - fraction) : 1;
    const Texel texel = locate(image, dimensions, arrayed, sampler, wrap(image, sampler, first - far), layer);
    sum += weights.x * weights.y * weights.z * as_float4(fetch(image, texel.at, texel.border, float_kind));
  }
  return as_uint4(sum);
}

// A write outside the image is dropped, as on a GPU.
void __kl_write(Image image, int dimensions, bool arrayed, enum Kind kind, int4 at, uint4 colour) {
  const int layer = dimensions == 1 ? at.y : at.z;
  const Texel texel = locate(image, dimensions, arrayed, CLK_ADDRESS_CLAMP, at, layer);
  if (texel.border | (arrayed & (texel.at.z != layer))) return;

  const uint mask = channel_mask(image);
  if (kind == float_kind) colour = encode_floats(image, as_float4(colour));
  if (kind == uint_kind) colour = __builtin_elementwise_min(colour, (uint4)mask);
  if (kind == int_kind) {
    const int4 greatest = mask >> 1;
    colour =
        as_uint4(__builtin_elementwise_max(__builtin_elementwise_min(as_int4(colour), greatest), ~greatest));
  }
  store_channels(image, texel.at, from_rgba(image, colour));
}

// Intel's block accesses see an image as rows of bytes. A read beyond an edge repeats the word there.

HELPER global uchar* row_of(Image image, int y) {
  return (global uchar*)image->data + y * image->row_pitch;
}

uint __kl_read_word(Image image, int x, int y) {
  const int bytes = image->width * pixel_size(image);
  const global uchar* row = row_of(image, clamp_to_edge((int4)y, (int4)image->height).x);
  if ((x >= 0) & (x <= bytes - 4)) return *(const global Unaligned32*)(row + x);
  uint word = 0;
  for (int i = 0; i < 4; ++i) {
    const int at = x + i < 0 ? (x + i) & 3 : x + i >= bytes ? bytes - 4 + ((x + i - bytes) & 3) : x + i;
    word |= (uint)row[clamp_to_edge((int4)at, (int4)bytes).x] << 8 * i;
  }
  return word;
}

void __kl_write_word(Image image, int x, int y, uint word) {
  const int bytes = image->width * pixel_size(image);
  if ((x < 0) | (y < 0) | (y >= image->height)) return;
  if (x <= bytes - 4) {
    *(global Unaligned32*)(row_of(image, y) + x) = word;
    return;
  }
  for (; x < bytes; ++x, word >>= 8) row_of(image, y)[x] = word;
}
