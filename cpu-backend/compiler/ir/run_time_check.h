// The means of the checking mode, `-kl-check`.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>

namespace kl::cpu {

/// The host function `void(int broken, const char* message)` that ends the process if a claim is `broken`.
inline constexpr const char* check_function_name = "kl_check";

/// Emits a test of a `claim`, which is untrue if the `i1` `broken` is set, or any lane of it.
void emit_check(llvm::IRBuilderBase& b, llvm::Value* broken, const llvm::Twine& claim);

/// Whether `emit_difference` takes values of `type`.
bool is_comparable(const llvm::Type& type);

/// Whether the bits of two scalars differ, or those of two vectors in each lane.
llvm::Value* emit_difference(llvm::IRBuilderBase& b, llvm::Value* x, llvm::Value* y);

/// The values that may stem from a variable that was never set. The compiler may claim anything of those.
llvm::SmallPtrSet<const llvm::Value*, 16> find_undefined_values(const llvm::Function& function);

}  // namespace kl::cpu
