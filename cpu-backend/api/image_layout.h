#pragma once

#include <cstddef>

#include "cpu-backend/api/region.h"
#include "cpu-backend/builtins/image_descriptor.h"

namespace kl::cpu {

/// How an image's pixels lie in memory.
struct ImageLayout {
  bool is_array() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY; }
  bool has_slices() const { return is_array() || type == CL_MEM_OBJECT_IMAGE3D; }
  bool has_height() const {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE3D;
  }

  cl_image_format format() const {
    return {static_cast<cl_channel_order>(descriptor.channel_order),
            static_cast<cl_channel_type>(descriptor.channel_type)};
  }

  /// The size in bytes, rows and slices of a region that is given in pixels.
  BoxSize bytes_of(const BoxSize& region) const { return {region[0] * pixel_bytes, region[1], region[2]}; }

  /// Where a region of the image lies. Fails unless it is inside.
  Box box(const std::size_t* origin, const BoxSize& region) const;

  /// Where a region lies in other memory, with pitches as the API gives them: 0 for "no padding".
  Box box_at(std::byte* start, const BoxSize& region, std::size_t row_pitch, std::size_t slice_pitch) const;

  cl_mem_object_type type = 0;
  std::size_t pixel_bytes = 0;
  BoxSize extent{1, 1, 1};  ///< as regions count it: the layers of an array follow its last dimension
  ImageDescriptor descriptor{};
};

}  // namespace kl::cpu
