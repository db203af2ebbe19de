#pragma once

#include <cstdint>
#include <span>

namespace kl::cpu {

struct ImageFormat {
  std::uint32_t channel_order;  ///< a `cl_channel_order`
  std::uint32_t channel_type;   ///< a `cl_channel_type`
};

/// The formats that kernels can read and write, in every image type.
std::span<const ImageFormat> supported_image_formats();

}  // namespace kl::cpu
