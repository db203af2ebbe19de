#pragma once

#include "cpu-backend/compiler/analysis/shapes.h"

namespace kl::cpu {

/// Where the lanes' addresses lie, if shifts and masks by constants make that the same for every vector, as
/// in `i / 2`, `i ^ 1` or a phase of an FFT.
struct LanePattern {
  /// In bytes, from a place that is likely to be well aligned.
  llvm::SmallVector<std::int64_t, 64> places;
  /// Whether that is sure. Otherwise it is a guess, which the code must test.
  bool is_certain = false;
};

std::optional<LanePattern> find_lane_pattern(const llvm::Value* address, const Shapes& shapes);

/// The pattern of a load or store of one scalar, if it is certain, in whole elements, and neither one address
/// nor a row of neighbours.
std::optional<LanePattern> certain_pattern(const llvm::Instruction& access, const Shapes& shapes);

/// Whether the code may use the pattern of `access` when some lanes are off, by touching their elements too.
bool allows_idle_lanes(const llvm::Instruction& access, const LanePattern& pattern);

}  // namespace kl::cpu
