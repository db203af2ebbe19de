#pragma once

#include <llvm/IR/IRBuilder.h>

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Finds the buffers that the kernel only accumulates into, such as counters, histograms and grids: every
/// access is the same atomic operation, and its result is unused. Each thread then keeps a tally of its own
/// in scratch memory, with plain instructions, and adds that to the buffer when its share of the launch ends.
/// An update outside the tally, which a launch may leave empty, still goes where the kernel aimed it.
void tally_atomics(TiledItem& stage, const LaunchContext& context);

/// In the entry function: starts `tally`, which has `bytes` at `start`.
void open_tally(llvm::IRBuilder<>& b, const Tally& tally, llvm::Value* start, llvm::Value* bytes);

/// In the entry function: adds `tally` to `buffer`.
void close_tally(llvm::IRBuilder<>& b, const Tally& tally, llvm::Value* start, llvm::Value* bytes,
                 llvm::Value* buffer);

}  // namespace kl::cpu
