#pragma once

namespace kl::cpu {

/// OpenCL C that every source begins with: the built-ins that Clang does not declare.
inline constexpr const char* extra_declarations = R"(
#define __KL_SHUFFLES(T) \
  T __attribute__((overloadable)) intel_sub_group_shuffle(T, uint); \
  T __attribute__((overloadable)) intel_sub_group_shuffle_xor(T, uint); \
  T __attribute__((overloadable)) intel_sub_group_shuffle_up(T, T, uint); \
  T __attribute__((overloadable)) intel_sub_group_shuffle_down(T, T, uint);
#define __KL_EACH_WIDTH(M, T) M(T) M(T##2) M(T##3) M(T##4) M(T##8) M(T##16)
__KL_EACH_WIDTH(__KL_SHUFFLES, float)
__KL_EACH_WIDTH(__KL_SHUFFLES, int)
__KL_EACH_WIDTH(__KL_SHUFFLES, uint)
__KL_SHUFFLES(long)
__KL_SHUFFLES(ulong)
__KL_SHUFFLES(double)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__KL_SHUFFLES(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable

#define __KL_BLOCKS(N) \
  uint##N __attribute__((overloadable)) intel_sub_group_block_read##N(const __global uint*); \
  uint##N __attribute__((overloadable)) intel_sub_group_block_read##N(__read_only image2d_t, int2); \
  void __attribute__((overloadable)) intel_sub_group_block_write##N(__global uint*, uint##N); \
  void __attribute__((overloadable)) intel_sub_group_block_write##N(__write_only image2d_t, int2, uint##N);
__KL_BLOCKS() __KL_BLOCKS(2) __KL_BLOCKS(4) __KL_BLOCKS(8)

#ifdef __opencl_c_read_write_images
#undef __KL_BLOCKS
#define __KL_BLOCKS(N) \
  uint##N __attribute__((overloadable)) intel_sub_group_block_read##N(__read_write image2d_t, int2); \
  void __attribute__((overloadable)) intel_sub_group_block_write##N(__read_write image2d_t, int2, uint##N);
__KL_BLOCKS() __KL_BLOCKS(2) __KL_BLOCKS(4) __KL_BLOCKS(8)
#endif
)";

}  // namespace kl::cpu
