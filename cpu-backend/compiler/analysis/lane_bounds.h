#pragma once

#include <vector>

#include "cpu-backend/compiler/analysis/shapes.h"
#include "cpu-backend/compiler/ir/region.h"

namespace kl::cpu {

/// Bounds such that a work-item whose `position` is beyond all of them does nothing in `region` that the
/// first work-item does not do too, as under `if (lid < s)`. Empty when there are none.
/// They rest only on conditions that work-items branch on, which cannot be poison.
std::vector<LaneBound> find_lane_bounds(const llvm::Function& region, const llvm::Value& position,
                                        const Shapes& shapes);

}  // namespace kl::cpu
