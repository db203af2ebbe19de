#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

#include "cpu-backend/compiler/analysis/shapes.h"
#include "cpu-backend/compiler/launch.h"

namespace kl::cpu {

// These only steer choices, so they promise nothing of any lane.

/// What it takes to ask how values change from one iteration to the next.
struct LoopAnalyses {
  explicit LoopAnalyses(llvm::Function& function);

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl library_facts;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution evolution;
};

/// Whether neighbouring lanes read or write neighbouring elements, or the same field of small neighbouring
/// records.
bool is_dense(const llvm::Instruction& access, const Shapes& shapes, unsigned axis = 0);

/// When work-items walk along rows of their own in `loop`, how many iterations cover 16 bytes; otherwise 0.
unsigned row_walk_length(const llvm::Loop& loop, const Shapes& shapes, llvm::ScalarEvolution& evolution);

/// Whether work-items walk down columns of global memory in `loop`: neighbours touch neighbouring bytes,
/// and the next iteration is far away. Such a loop is best run with the work-items inside it.
bool walks_columns(const llvm::Loop& loop, const Shapes& shapes, llvm::ScalarEvolution& evolution);

/// Whether `loop` has others inside it, and a counter that starts at each work-item's id and takes long
/// strides.
bool strides_over_grid(const llvm::Loop& loop, const Shapes& shapes, llvm::ScalarEvolution& evolution);

/// By how many bytes the address of `access` grows in each iteration of `loop`, if by a constant.
std::optional<std::int64_t> address_growth(const llvm::Instruction& access, const llvm::Loop& loop,
                                           llvm::ScalarEvolution& evolution);

/// Whether neighbouring lanes are likely to update neighbouring elements that no other thread can see, and
/// ignore the old values. A load, an operation and a store then serve them all.
bool updates_own_row(const llvm::AtomicRMWInst& update, const Shapes& shapes);

/// Whether a loop mostly reads rows that lie a multiple of 4 KiB apart, one for each lane. Their lines all
/// fall into one set of the first-level cache.
bool crowds_one_cache_set(const Shapes& shapes, bool small_memory);

/// Whether some loop, unrolled or not, loads vectors that all rows share, as a matrix product does.
bool rows_share_loads(const Shapes& shapes);

/// Whether some access is dense from row to row but scattered from lane to lane.
bool transposes(const Shapes& shapes);

/// The largest tile that suits the caches, from the lane axis outwards. `shapes` has both axes.
Extent free_tile_sides(const Shapes& shapes, bool has_rows);

}  // namespace kl::cpu
