#pragma once

#include <llvm/IR/Module.h>

namespace kl::cpu {

// A program's variables in global memory are shared by all versions of all its kernels. So they lie in an
// object file of their own, and the others refer to them by number.

/// Followed by a variable's number, this is its symbol in a kernel's object file.
inline constexpr const char* variable_prefix = "kl.variable.";
/// The one symbol that the variables' object file exports: their addresses, by number.
inline constexpr const char* variable_table_name = "kl.variables";

/// Makes declarations of the variables of a module from the front end.
void refer_to_variables(llvm::Module& module);
/// Leaves only the variables, their initial values and their table.
void keep_only_variables(llvm::Module& module);

}  // namespace kl::cpu
