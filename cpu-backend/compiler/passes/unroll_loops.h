#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Unrolls short loops completely, and longer ones where that turns a private array into registers.
/// The program's own `#pragma unroll` was written for a GPU, and is set aside.
void unroll_short_loops(WorkItem& stage, const LaunchContext& context);
void unroll_short_loops(llvm::Function& function, Optimiser& optimiser);

/// About how many instructions that would add.
std::uint64_t growth_by_unrolling(llvm::Function& function);

/// Unrolls loops in which each work-item walks along a row of its own, so that the accesses of several
/// iterations can be combined into one for each work-item.
void unroll_row_walks(TiledItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
