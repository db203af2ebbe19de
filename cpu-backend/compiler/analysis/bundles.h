// Work-groups that are too small to fill a vector run in bundles; see `TileRule::bundle`.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "cpu-backend/compiler/ir/context.h"

namespace kl::cpu {

/// How many groups of `kernel`, which is as the source has it, should share a vector. 0 if none should.
unsigned choose_bundle(const llvm::Function& kernel, const LaunchContext& context);

/// Whether groups that run `item` can run in step, with their local memory interleaved.
bool can_share_vectors(llvm::Function& item);

/// The loads, stores and atomics in local memory.
llvm::SmallVector<llvm::Instruction*> local_accesses(llvm::Function& item);

}  // namespace kl::cpu
