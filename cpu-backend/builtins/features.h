#pragma once

#include <array>
#include <string_view>

namespace kl::cpu {

/// The extensions of OpenCL C that the built-in library implements.
inline constexpr auto language_extensions = std::to_array<std::string_view>({
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_3d_image_writes",
});

/// The optional features of OpenCL C 3.0 that it implements.
inline constexpr auto language_features = std::to_array<std::string_view>({
    "__opencl_c_int64",
    "__opencl_c_fp64",
    "__opencl_c_images",
    "__opencl_c_3d_image_writes",
    "__opencl_c_read_write_images",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_atomic_scope_all_devices",
});

}  // namespace kl::cpu
