#include "cpu-backend/builtins/image_formats.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <vector>

namespace kl::cpu {

std::span<const ImageFormat> supported_image_formats() {
  static const std::vector<ImageFormat> formats = [] {
    using List = std::initializer_list<std::uint32_t>;
    std::vector<ImageFormat> found;
    const auto add = [&](List orders, List types) {
      for (const std::uint32_t order : orders)
        for (const std::uint32_t type : types) found.push_back({order, type});
    };
    add({CL_RGBA, CL_R, CL_A, CL_RG, CL_RA, CL_INTENSITY, CL_LUMINANCE},
        {CL_UNORM_INT8, CL_UNORM_INT16, CL_SNORM_INT8, CL_SNORM_INT16, CL_HALF_FLOAT, CL_FLOAT});
    add({CL_RGBA, CL_R, CL_A, CL_RG, CL_RA}, {CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32,
                                              CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32});
    add({CL_BGRA, CL_ARGB, CL_ABGR}, {CL_UNORM_INT8, CL_SNORM_INT8, CL_SIGNED_INT8, CL_UNSIGNED_INT8});
    return found;
  }();
  return formats;
}

}  // namespace kl::cpu
