#pragma once

#include <cstddef>
#include <cstdint>

/// What the device promises and enforces.
namespace kl::cpu::limits {

inline constexpr unsigned dimensions = 3;
inline constexpr std::size_t work_group_size = 4096;

/// More than any GPU has, so that no kernel tuned for one is refused.
inline constexpr std::size_t local_bytes = std::size_t{1} << 20;

inline constexpr std::size_t image_2d_size = 16384;
inline constexpr std::size_t image_3d_size = 2048;
inline constexpr std::size_t image_layers = 2048;
inline constexpr std::size_t image_buffer_pixels = std::size_t{1} << 27;

}  // namespace kl::cpu::limits
