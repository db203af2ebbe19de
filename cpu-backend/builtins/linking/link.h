#pragma once

#include <memory>
#include <string_view>

namespace llvm {
class Module;
}

namespace kl::cpu {

/// Which of the specification's two tables of error bounds the maths functions must meet.
enum class Accuracy { full, relaxed };

/// Defines every built-in that a `spir64` module from the front end uses (internal, not yet inlined), lowers
/// `printf`, and replaces the opaque types: an image becomes a global pointer to an `ImageDescriptor`, a
/// sampler an `i64` of `CLK_*` bits and an event an `i64`. Address spaces and calling conventions stay.
///
/// These remain declarations:
/// - LLVM intrinsics;
/// - `get_work_dim`, `get_global_id`, `get_global_size`, `get_global_offset`, `get_local_id`,
///   `get_local_size`, `get_group_id`, `get_num_groups`, `get_enqueued_local_size`, `get_sub_group_id`,
///   `get_sub_group_local_id`, `get_max_sub_group_size` and `barrier`, under their mangled names;
/// - `__to_global`, `__to_local`, `__to_private` and each `SubGroupOperation`;
/// - `__kl_host_*` functions of scalars and pointers, `memory(none)` when pure, found by `host_symbol`;
/// - functions that the program declared and never defined.
///
/// The definitions rely on exact IEEE arithmetic: add no fast-math flag to them, and fuse no multiply and
/// add that they keep apart. Throws `std::runtime_error` for a built-in that the driver lacks.
std::unique_ptr<llvm::Module> link_builtins(std::unique_ptr<llvm::Module> module,
                                            Accuracy accuracy = Accuracy::full);

/// Whether a function that a program only declares is one that the driver provides.
bool is_builtin(std::string_view mangled);

/// The address of a `__kl_host_*` function, or of a C library function that LLVM's code generator may call
/// (`memcpy`, or `fma` and `floor` on old processors). Null for any other name.
void* host_symbol(std::string_view name);

}  // namespace kl::cpu
