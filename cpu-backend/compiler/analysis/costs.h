#pragma once

#include "cpu-backend/compiler/analysis/shapes.h"
#include "cpu-backend/compiler/target/target.h"

namespace kl::cpu {

// Costs are sums over the `CostTable` of the target, with blocks weighted by how often they are likely to
// run.

/// How often a loop is taken to go round.
inline constexpr double assumed_trips = 16;

/// Whether the program or a built-in marked the way to `block` as unlikely.
bool is_cold(const llvm::BasicBlock& block);

/// How often `node` runs for each run of the function.
double frequency(const ControlTree::Node& node);

/// Of one work-item.
double scalar_cost(const Shapes& shapes, const TargetTraits& target);

/// Of one register's worth of work-items.
double vector_cost(const Shapes& shapes, const TargetTraits& target);

/// Whether the cost depends much on the data: lanes leave a loop at different times, or reach scattered
/// addresses in one.
bool is_irregular(const Shapes& shapes, const TargetTraits& target);

/// The most vector registers that the busiest part needs at once, with one register's worth of lanes.
unsigned register_pressure(const Shapes& shapes);

/// Whether a 64-bit `division` is by a positive number that is known to fit 32 bits, and is best made in
/// doubles.
bool divides_by_word(const llvm::Instruction& division, const TargetTraits& target);

}  // namespace kl::cpu
