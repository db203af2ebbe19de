#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>

#include "cpu-backend/compiler/analysis/shapes.h"

namespace kl::cpu {

/// The positions `p` with `step * p + offset < limit`.
struct LaneBound {
  std::int64_t step = 1;
  std::int64_t offset = 0;
  llvm::Value* limit = nullptr;  ///< at most 64 bits; can be computed before the region runs
  bool is_signed = true;
};

/// Bounds such that a work-item whose `position` is beyond all of them does nothing in `region` that the
/// first work-item does not do too, as under `if (lid < s)`. Empty when there are none.
llvm::SmallVector<LaneBound> find_lane_bounds(const llvm::Function& region, const llvm::Value& position,
                                              const Shapes& shapes);

}  // namespace kl::cpu
