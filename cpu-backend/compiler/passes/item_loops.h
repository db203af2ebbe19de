#pragma once

#include <llvm/IR/IRBuilder.h>

#include "cpu-backend/compiler/region.h"

namespace kl::cpu {

struct Compilation;

/// Emits `for (i = 0; i < end; i += step) body(i)`, which runs at least once.
void emit_counted_loop(llvm::IRBuilder<>& b, llvm::Value* end, unsigned step, const llvm::Twine& name,
                       llvm::function_ref<void(llvm::Value*)> body);

/// Emits the loops that run `region` for a tile's work-items. `arguments` has a value for each `Param`.
/// A scalar region is left as a call, to be inlined.
void emit_item_loops(Compilation& compilation, llvm::IRBuilder<>& b, const Region& region,
                     llvm::SmallVector<llvm::Value*> arguments);

}  // namespace kl::cpu
