#pragma once

#include <cstddef>
#include <vector>

#include "cpu-backend/api/opencl.h"

namespace kl::cpu {

/// The bytes in a pixel. Fails at a format that OpenCL does not define, or that the device lacks.
std::size_t checked_pixel_bytes(const cl_image_format* format);

/// A pixel of a supported format, from four `float`, `int` or `uint` values as `write_image` converts them.
std::vector<std::byte> encode_pixel(const cl_image_format& format, const void* colour);

}  // namespace kl::cpu
