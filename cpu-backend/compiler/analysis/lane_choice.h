#pragma once

#include "cpu-backend/compiler/analysis/shapes.h"
#include "cpu-backend/compiler/ir/region.h"
#include "cpu-backend/compiler/target/target.h"
#include "cpu-backend/compiler/tiling.h"

namespace kl::cpu {

/// What a region's tile and launch allow.
struct LaneLimits {
  unsigned widest = 1;                ///< a power of two
  std::uint64_t row_length = 1;       ///< at most
  std::uint64_t row_multiple = 1;     ///< divides the length of every row
  std::uint64_t height_multiple = 1;  ///< divides the number of rows in every tile
  /// How many work-items a thread may get at once without leaving other threads idle.
  std::uint64_t thread_share = UINT64_MAX;
  bool small_memory = false;  ///< as in `Specialisation`
};

/// How many work-items `region` should run at once. `one_register` has its shapes for one register of lanes.
/// Any choice would give the same results.
Lanes choose_lanes(llvm::Function& region, const TileRule& tiling, const TargetTraits& target,
                   const LaneLimits& limits, const Shapes& one_register);

}  // namespace kl::cpu
