#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kl::cpu {

/// Emits `for (i = 0; i < end; i += step) body(i)`, which runs at least once.
void emit_counted_loop(llvm::IRBuilder<>& b, llvm::Value* end, unsigned step, const llvm::Twine& name,
                       llvm::function_ref<void(llvm::Value*)> body);

}  // namespace kl::cpu
