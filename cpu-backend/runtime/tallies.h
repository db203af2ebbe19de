#pragma once

#include <span>

#include "cpu-backend/compiler/launch.h"

namespace kl::cpu {

/// Starts a thread's tallies, before it runs the first of the launch's tasks with `scratch`.
void clear_tallies(const PreparedLaunch& launch, std::byte* scratch);

/// Into how many slices the adding up is cut.
std::uint64_t tally_slices(const PreparedLaunch& launch);

/// Once the launch's tasks have all run: sums one slice of the tallies in `scratches`, and adds that to its
/// buffer. It does so by atomics, since a launch on another queue may be updating the same buffer.
void add_up_tallies(const PreparedLaunch& launch, std::span<std::byte* const> scratches, std::uint64_t slice);

}  // namespace kl::cpu
