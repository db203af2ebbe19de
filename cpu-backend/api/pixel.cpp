#include "cpu-backend/api/pixel.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>

#include "cpu-backend/api/error.h"
#include "cpu-backend/builtins/image_formats.h"

namespace kl::cpu {
namespace {

/// The channels in the order of memory; empty for an order that is not OpenCL's.
std::string_view channels(cl_channel_order order) {
  switch (order) {
    case CL_R:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH:
      return "r";
    case CL_A:
      return "a";
    case CL_Rx:
      return "rx";
    case CL_RG:
      return "rg";
    case CL_RA:
      return "ra";
    case CL_RGx:
      return "rgx";
    case CL_RGB:
    case CL_sRGB:
      return "rgb";
    case CL_RGBx:
    case CL_sRGBx:
      return "rgbx";
    case CL_RGBA:
    case CL_sRGBA:
      return "rgba";
    case CL_BGRA:
    case CL_sBGRA:
      return "bgra";
    case CL_ARGB:
      return "argb";
    case CL_ABGR:
      return "abgr";
    default:
      return "";
  }
}

/// 0 for the packed types, and for those that are not OpenCL's.
std::size_t channel_bytes(cl_channel_type type) {
  switch (type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
      return 1;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT:
      return 2;
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
      return 4;
    default:
      return 0;
  }
}

bool is_defined(cl_channel_order order, cl_channel_type type) {
  if (type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010) {
    return order == CL_RGB || order == CL_RGBx;
  }
  if (type == CL_UNORM_INT_101010_2) return order == CL_RGBA;
  return channel_bytes(type) > 0 && !channels(order).empty();
}

template <class T>
std::uint32_t normalised(float value) {
  constexpr float lowest = std::numeric_limits<T>::min();
  constexpr float highest = std::numeric_limits<T>::max();
  if (std::isnan(value)) return 0;
  return static_cast<std::int32_t>(::roundevenf(std::clamp(value * highest, lowest, highest)));
}

template <class T>
std::uint32_t saturated(std::int64_t value) {
  return std::clamp<std::int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

/// The channel's bits are the low ones of the result.
std::uint32_t encode_channel(cl_channel_type type, std::uint32_t bits) {
  const auto real = std::bit_cast<float>(bits);
  const auto integer = std::bit_cast<std::int32_t>(bits);
  switch (type) {
    case CL_SNORM_INT8:
      return normalised<std::int8_t>(real);
    case CL_SNORM_INT16:
      return normalised<std::int16_t>(real);
    case CL_UNORM_INT8:
      return normalised<std::uint8_t>(real);
    case CL_UNORM_INT16:
      return normalised<std::uint16_t>(real);
    case CL_SIGNED_INT8:
      return saturated<std::int8_t>(integer);
    case CL_SIGNED_INT16:
      return saturated<std::int16_t>(integer);
    case CL_UNSIGNED_INT8:
      return saturated<std::uint8_t>(bits);
    case CL_UNSIGNED_INT16:
      return saturated<std::uint16_t>(bits);
    case CL_HALF_FLOAT:
      return cl_half_from_float(real, CL_HALF_RTE);
    default:
      return bits;
  }
}

}  // namespace

std::size_t checked_pixel_bytes(const cl_image_format* format) {
  require(format && is_defined(format->image_channel_order, format->image_channel_data_type),
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image format is null or not one of OpenCL's");
  const auto [order, type] = *format;
  require(std::ranges::any_of(
              supported_image_formats(),
              [&](const ImageFormat& f) { return f.channel_order == order && f.channel_type == type; }),
          CL_IMAGE_FORMAT_NOT_SUPPORTED, "the format is not among clGetSupportedImageFormats");
  return channels(order).size() * channel_bytes(type);
}

std::vector<std::byte> encode_pixel(const cl_image_format& format, const void* colour) {
  std::array<std::uint32_t, 4> rgba{};
  std::memcpy(rgba.data(), colour, sizeof rgba);
  const cl_channel_type type = format.image_channel_data_type;
  std::vector<std::byte> pixel;
  for (const char channel : channels(format.image_channel_order)) {
    const std::uint32_t bits = encode_channel(type, rgba.at(std::string_view("rgba").find(channel)));
    const auto bytes = std::bit_cast<std::array<std::byte, sizeof bits>>(bits);
    pixel.insert(pixel.end(), bytes.begin(), bytes.begin() + channel_bytes(type));
  }
  return pixel;
}

}  // namespace kl::cpu
