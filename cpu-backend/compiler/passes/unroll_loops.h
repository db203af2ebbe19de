#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Unrolls short loops completely, and longer ones where that turns a private array into registers.
/// The program's own `#pragma unroll` was written for a GPU, and is set aside.
void unroll_short_loops(WorkItem& stage, const LaunchContext& context);
void unroll_short_loops(llvm::Function& function, Optimiser& optimiser);

/// Unrolls loops in which a group shares out a few elements for each work-item, as
/// `for (i = lid; i < 256; i += 64)` does. All rounds but the last then need no mask.
void unroll_group_strides(WorkItem& stage, const LaunchContext& context);

/// Unrolls loops round barriers whose counters mask, shift or scale the work-items' ids, as in an FFT, a scan
/// or a sorting network. The addresses of each *stage* then lie in a known pattern. Long ones are left to a
/// contest.
void unroll_stages(WorkItem& stage, const LaunchContext& context);

/// About how many instructions that would add.
std::uint64_t growth_by_unrolling(llvm::Function& function);

/// Unrolls loops in which each work-item walks along a row of its own, so that the accesses of several
/// iterations can be combined into one for each work-item.
void unroll_row_walks(TiledItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
