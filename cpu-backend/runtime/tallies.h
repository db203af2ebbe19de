#pragma once

#include <span>
#include <vector>

#include "cpu-backend/compiler/launch.h"

namespace kl::cpu {

/// Starts a thread's tallies, before it runs the first of the launch's tasks with `scratch`.
void clear_tallies(const PreparedLaunch& launch, std::byte* scratch);

/// What one thread has counted.
struct ThreadTallies {
  const std::byte* scratch = nullptr;
  std::vector<bool> has_counts;  ///< by slice
};

/// After a thread's last task. It is for that thread to call, in whose cache the tallies lie.
ThreadTallies close_tallies(const PreparedLaunch& launch, const std::byte* scratch);

/// Into how many slices the adding up is cut.
std::uint64_t tally_slices(const PreparedLaunch& launch);

/// Once the launch's tasks have all run: sums one slice of the threads' tallies, and adds that to its
/// buffer. It does so by atomics, since a launch on another queue may be updating the same buffer.
void add_up_tallies(const PreparedLaunch& launch, std::span<const ThreadTallies> threads,
                    std::uint64_t slice);

}  // namespace kl::cpu
