#include "cpu-backend/api/image_layout.h"

namespace kl::cpu {

Box ImageLayout::box(const std::size_t* origin, const BoxSize& region) const {
  require(origin, CL_INVALID_VALUE, "an origin is null");
  for (std::size_t axis = 0; axis < extent.size(); ++axis) {
    require(origin[axis] < extent[axis] && region[axis] <= extent[axis] - origin[axis], CL_INVALID_VALUE,
            "the region lies outside the image");
  }
  Box box = box_at(static_cast<std::byte*>(descriptor.data), extent, descriptor.row_pitch,
                   has_slices() ? descriptor.slice_pitch : 0);
  box.start += origin[0] * pixel_bytes + origin[1] * box.row_pitch + origin[2] * box.slice_pitch;
  return box;
}

Box ImageLayout::box_at(std::byte* start, const BoxSize& region, std::size_t row_pitch,
                        std::size_t slice_pitch) const {
  const std::size_t row_bytes = region[0] * pixel_bytes;
  if (row_pitch == 0) row_pitch = row_bytes;
  require(row_pitch >= row_bytes, CL_INVALID_VALUE, "the row pitch is less than a row");
  require(has_slices() || slice_pitch == 0, CL_INVALID_VALUE, "a 1D or 2D image has no slice pitch");
  const std::size_t slice_bytes = saturating_mad(row_pitch, has_height() ? region[1] : 1);
  if (slice_pitch == 0) slice_pitch = slice_bytes;
  require(slice_pitch >= slice_bytes, CL_INVALID_VALUE, "the slice pitch is less than a slice");
  // The second coordinate of a 1D array counts layers.
  return {start, type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slice_pitch : row_pitch, slice_pitch};
}

}  // namespace kl::cpu
