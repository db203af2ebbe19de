#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cpu-backend/compiler/tactic.h"

namespace kl::cpu {

/// What an argument is, and so what its slot in the argument block holds.
enum class ArgKind {
  value,    ///< the bytes of a scalar, vector or struct
  buffer,   ///< a pointer to global or constant memory, possibly null
  local,    ///< a `uint64_t`: the bytes of local memory to provide
  image,    ///< a pointer to an `ImageDescriptor`
  sampler,  ///< a `uint64_t` of OpenCL C's `CLK_*` sampler bits
};

/// Numbered as in `spir64` IR.
enum class AddressSpace { private_memory, global, constant, local, generic };

struct ArgInfo {
  ArgKind kind = ArgKind::value;
  std::size_t offset = 0;  ///< of the slot in the argument block, which needs no alignment
  std::size_t size = 0;
  std::uint64_t max_bytes = UINT64_MAX;  ///< of the memory that a pointer may be given
  std::string name;
  AddressSpace address_space = AddressSpace::private_memory;
  std::string type;        ///< as written, such as `float4*` or `image2d_t`
  std::string base_type;   ///< the same without the program's own typedefs
  std::string qualifiers;  ///< any of `const`, `restrict` and `volatile`
  std::string access;      ///< `read_only`, `write_only`, `read_write` or `none`
  std::string layout;      ///< JSON: the layout of the value, or of what a pointer points to
  /// Of a struct or vector that is passed by value: the offsets of the words of its `int`s and `long`s.
  std::vector<std::uint32_t> int_members;
};

/// The metadata of a kernel that holds one string for each argument: `ArgInfo::layout`.
inline constexpr const char* arg_layout_metadata = "kl.arg_layout";
/// What only SPIR-V can state: an attribute for `ArgInfo::max_bytes`, and one for
/// `KernelInfo::required_sub_groups`.
inline constexpr const char* max_bytes_attribute = "kl.max_bytes";
inline constexpr const char* sub_groups_attribute = "kl.sub_groups";

struct KernelInfo {
  std::string name;
  std::vector<ArgInfo> args;
  std::size_t arg_block_size = 0;
  std::optional<std::array<std::size_t, 3>> required_local_size;
  unsigned required_sub_group_size = 0;  ///< 0 for none
  unsigned required_sub_groups = 0;      ///< in a work-group; 0 for any number
  bool needs_whole_groups = true;        ///< whether the local size must divide the global size
  std::string attributes;                ///< as `CL_KERNEL_ATTRIBUTES` spells them
  std::size_t local_bytes = 0;           ///< of the `local` variables that it declares
  std::size_t private_bytes = 0;         ///< of its variables, before optimisation
};

inline constexpr std::array<std::size_t, 4> sub_group_sizes{8, 16, 32, 64};
/// A register of words with AVX-512. It is the same on every processor, since results can depend on it.
inline constexpr unsigned default_sub_group_size = 16;

/// The build options that act after the front end.
struct CodeOptions {
  bool optimise = true;          ///< off under `-cl-opt-disable`
  bool fast_math = false;        ///< `-cl-fast-relaxed-math` or `-cl-unsafe-math-optimizations`
  bool mad_enable = false;       ///< any multiply may fuse with an add
  bool flush_denormals = false;  ///< `-cl-denorms-are-zero`
  bool vectorise = true;
  bool specialise = true;        ///< on the sizes and integer arguments of a launch
  unsigned vector_width = 0;     ///< work-items in a vector; 0 lets the compiler choose
  unsigned strands = 0;          ///< work-items that take turns in scalar code; 0 lets contests choose
  std::optional<Tactic> tactic;  ///< without one, contests choose
  unsigned sub_group_size = default_sub_group_size;  ///< of the kernels that require none
  std::string cpu;        ///< an LLVM processor name such as `x86-64-v3`; empty for the host
  unsigned threads = 0;   ///< the most that a launch may use; 0 for all of the device's
  bool use_cache = true;  ///< whether `DiskCache::shared()` may be used
  bool check = false;     ///< `-kl-check`: the code tests what the compiler assumed, as it runs
  bool verify = false;    ///< the IR is verified after every pass, as it is under `check`
  bool arg_info = false;  ///< whether the application may query the arguments' names and types
};

inline unsigned sub_group_size(const KernelInfo& kernel, const CodeOptions& options) {
  return kernel.required_sub_group_size != 0 ? kernel.required_sub_group_size : options.sub_group_size;
}

/// A linked program as the front end leaves it: `spir64` bitcode with line tables, on which no LLVM pass
/// has run and whose built-ins are still declarations.
struct ProgramIr {
  std::string bitcode;
  std::vector<KernelInfo> kernels;
  CodeOptions options;
  std::size_t variable_bytes = 0;        ///< of its program-scope variables in global memory
  std::vector<KernelInfo> constructors;  ///< of those variables, in C++: kernels to run once, in this order
};

inline constexpr std::size_t max_variable_bytes = std::size_t{64} << 20;

}  // namespace kl::cpu
