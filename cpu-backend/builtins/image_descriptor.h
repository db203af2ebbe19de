#pragma once

// Read both as C++ and as OpenCL C, which agree on the sizes of `int` and `long`.
#ifdef __cplusplus
#define KL_GLOBAL
namespace kl::cpu {
#else
#define KL_GLOBAL global
#endif

/// What a kernel knows of an image. Extents that the image's type lacks are 1. A pixel's size follows from
/// its format, so that code specialised on `channel_order` and `channel_type` has no format test left.
struct ImageDescriptor {
  KL_GLOBAL void* data;
  long row_pitch;     ///< in bytes
  long slice_pitch;   ///< bytes between the slices of a 3D image, or the layers of a 1D or 2D array
  int channel_order;  ///< a `cl_channel_order`
  int channel_type;   ///< a `cl_channel_type`
  int width;
  int height;
  int depth;
  int array_size;
};

#undef KL_GLOBAL
#ifdef __cplusplus
}  // namespace kl::cpu
#endif
