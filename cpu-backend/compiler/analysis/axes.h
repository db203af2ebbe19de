#pragma once

#include "cpu-backend/compiler/analysis/shapes.h"

namespace kl::cpu {

struct Compilation;

/// The axis of `width` neighbouring lanes in `function`, which is `item` or one of its regions.
Axis lane_axis(const Compilation& compilation, const llvm::Function& function, unsigned width);

/// The axis of `rows` neighbouring rows of lanes, each `width` wide.
Axis row_axis(const Compilation& compilation, const llvm::Function& function, unsigned width, unsigned rows);

/// The axis of a whole tile's work-items along dimension `d`.
Axis tile_axis(const Compilation& compilation, unsigned d);

}  // namespace kl::cpu
