// Work-groups that are too small to fill a vector run in bundles; see `TileRule::bundle`.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "cpu-backend/compiler/ir/context.h"

namespace kl::cpu {

/// Whether `kernel`, which is as the source has it, has barriers in groups that could be joined or bundled.
bool has_small_groups(const llvm::Function& kernel, const LaunchContext& context);

/// How many such groups should share a vector. 0 if none should.
unsigned choose_bundle(const LaunchContext& context);

/// Whether groups that run `item` can run in step, with their local memory interleaved.
bool can_share_vectors(llvm::Function& item);

/// The loads, stores and atomics in local memory.
llvm::SmallVector<llvm::Instruction*> local_accesses(llvm::Function& item);

}  // namespace kl::cpu
