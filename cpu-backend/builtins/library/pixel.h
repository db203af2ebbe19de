// How pixels are laid out, and how they turn into colours and back.
#pragma once

#include "cpu-backend/builtins/image_descriptor.h"
#include "real.h"

typedef const global struct ImageDescriptor* Image;

HELPER int channel_count(Image image) {
  switch (image->channel_order) {
    case CLK_RGBA:
    case CLK_BGRA:
    case CLK_ARGB:
    case CLK_ABGR:
      return 4;
    case CLK_RG:
    case CLK_RA:
      return 2;
    default:
      return 1;
  }
}

HELPER uint channel_bits(Image image) {
  switch (image->channel_type) {
    case CLK_SNORM_INT8:
    case CLK_UNORM_INT8:
    case CLK_SIGNED_INT8:
    case CLK_UNSIGNED_INT8:
      return 8;
    case CLK_SIGNED_INT32:
    case CLK_UNSIGNED_INT32:
    case CLK_FLOAT:
      return 32;
    default:
      return 16;
  }
}

HELPER uint channel_mask(Image image) {
  return UINT_MAX >> (32 - channel_bits(image));
}

HELPER int pixel_size(Image image) {
  return channel_count(image) * channel_bits(image) / 8;
}

HELPER bool is_unorm(Image image) {
  return image->channel_type == CLK_UNORM_INT8 || image->channel_type == CLK_UNORM_INT16;
}

/// The second and third coordinates count rows and slices.
HELPER global void* pixel_address(Image image, int4 at) {
  return (global char*)image->data + at.z * image->slice_pitch + at.y * image->row_pitch +
         (long)at.x * pixel_size(image);
}

// A pixel of up to four bytes moves as one word, so that a vector of them is one gather. The host's memory
// may hold it at any address.
typedef ushort Unaligned16 __attribute__((aligned(1)));
typedef uint Unaligned32 __attribute__((aligned(1)));

/// The bits of each channel, in memory order.
HELPER uint4 load_channels(Image image, int4 at) {
  const global void* address = pixel_address(image, at);
  const global Unaligned32* words = address;
  const int size = pixel_size(image);
  uint4 w = 0;
  w.x = size == 1   ? *(const global uchar*)address
        : size == 2 ? *(const global Unaligned16*)address
                    : words[0];
  if (size >= 8) w.y = words[1];
  if (size == 16) w.zw = (uint2)(words[2], words[3]);
  if (channel_bits(image) == 8) w = w.xxxx >> (uint4)(0, 8, 16, 24);
  if (channel_bits(image) == 16) w = w.xxyy >> (uint4)(0, 16, 0, 16);
  return w & channel_mask(image);
}

HELPER void store_channels(Image image, int4 at, uint4 w) {
  w &= channel_mask(image);
  if (channel_bits(image) == 8) w.x = w.x | w.y << 8 | w.z << 16 | w.w << 24;
  if (channel_bits(image) == 16) w.xy = w.xz | w.yw << 16;
  global void* address = pixel_address(image, at);
  global Unaligned32* words = address;
  const int size = pixel_size(image);
  if (size == 1) *(global uchar*)address = w.x;
  if (size == 2) *(global Unaligned16*)address = w.x;
  if (size >= 4) words[0] = w.x;
  if (size >= 8) words[1] = w.y;
  if (size == 16) words[2] = w.z, words[3] = w.w;
}

/// Puts channels in the order red, green, blue, alpha. `one` stands in for a missing alpha.
HELPER uint4 to_rgba(Image image, uint4 c, uint one) {
  switch (image->channel_order) {
    case CLK_R:
      return (uint4)(c.x, 0, 0, one);
    case CLK_A:
      return (uint4)(0, 0, 0, c.x);
    case CLK_RG:
      return (uint4)(c.xy, 0, one);
    case CLK_RA:
      return (uint4)(c.x, 0, 0, c.y);
    case CLK_INTENSITY:
      return c.xxxx;
    case CLK_LUMINANCE:
      return (uint4)(c.xxx, one);
    case CLK_BGRA:
      return c.zyxw;
    case CLK_ARGB:
      return c.yzwx;
    case CLK_ABGR:
      return c.wzyx;
    default:
      return c;
  }
}

HELPER uint4 from_rgba(Image image, uint4 c) {
  switch (image->channel_order) {
    case CLK_A:
      return c.wwww;
    case CLK_RA:
      return c.xwww;
    case CLK_BGRA:
      return c.zyxw;
    case CLK_ARGB:
      return c.wxyz;
    case CLK_ABGR:
      return c.wzyx;
    default:
      return c;
  }
}

HELPER int4 sign_extend(Image image, uint4 channels) {
  const int spare = 32 - channel_bits(image);
  return as_int4(channels << spare) >> spare;
}

HELPER float4 decode_floats(Image image, uint4 channels) {
  if (image->channel_type == CLK_FLOAT) return as_float4(channels);
  if (image->channel_type == CLK_HALF_FLOAT) return CONVERT(as_half4(CONVERT(channels, ushort4)), float4);
  // The greatest value times its rounded inverse is exactly 1, for each of these sizes.
  if (is_unorm(image)) return CONVERT(as_int4(channels), float4) * (1.0f / channel_mask(image));
  const float4 value = CONVERT(sign_extend(image, channels), float4) * (1.0f / (channel_mask(image) >> 1));
  return value < -1 ? -1 : value;
}

HELPER uint4 encode_floats(Image image, float4 colour) {
  if (image->channel_type == CLK_FLOAT) return as_uint4(colour);
  if (image->channel_type == CLK_HALF_FLOAT) return CONVERT(as_ushort4(CONVERT(colour, half4)), uint4);
  const float greatest = channel_mask(image) >> !is_unorm(image);
  const float least = is_unorm(image) ? 0 : -greatest - 1;
  float4 scaled = colour == colour ? colour * greatest : 0;
  scaled = scaled > least ? scaled : least;
  scaled = scaled < greatest ? scaled : greatest;
  return as_uint4(CONVERT(__builtin_elementwise_rint(scaled), int4));
}
