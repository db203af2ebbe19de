#pragma once

#include <llvm/IR/IRBuilder.h>

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Emits the loops that run `region` for a tile's work-items. `arguments` has a value for each `Param`.
/// A scalar region is left as a call, to be inlined.
void emit_item_loops(const TileRule& tiling, const LaunchContext& context, llvm::IRBuilder<>& b,
                     const Region& region, llvm::SmallVector<llvm::Value*> arguments);

}  // namespace kl::cpu
