#pragma once

#include "cpu-backend/compiler/analysis/shapes.h"

namespace kl::cpu {

/// Why a function must run one work-item at a time. There is none if `reason` is null.
struct Obstacle {
  llvm::DebugLoc where;
  const char* reason = nullptr;
};

/// Whether the vectoriser has a form for the value that `instruction` makes or stores.
bool has_wide_type(const llvm::Instruction& instruction);

/// The first thing in the function of `shapes` that lanes would get wrong.
Obstacle find_obstacle(const Shapes& shapes);

}  // namespace kl::cpu
