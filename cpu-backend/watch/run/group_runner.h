#pragma once

#include <cstdint>
#include <vector>

#include "cpu-backend/watch/run/observer.h"
#include "cpu-backend/watch/run/sub_groups.h"

namespace kl::cpu::watch {

/// Runs work-groups on one thread. Between two barriers the work-items run one after another, or in a profile
/// warp after warp, with each warp's lanes in step. Sub-groups that exchange values run as warps do.
class GroupRunner {
public:
  GroupRunner(const Layout& layout, Shared& shared);

  /// False if the group had to be abandoned.
  bool run(std::uint64_t group);

  const std::uint32_t slots;
  Observer observer;

private:
  void step(std::uint32_t item);
  bool is_ready(std::uint32_t item) const { return points_[item] != finished && !waits_[item]; }
  // These return whether a work-item has stepped aside, in a loop that may be waiting for another.
  bool run_item(std::uint32_t item);
  bool run_warp(std::uint32_t first, std::uint32_t count);
  void exchange(const Exchange& operation, std::uint32_t first, Lanes active);
  /// False if no work-item is left.
  bool release_barrier(std::uint64_t group);

  const Layout& layout_;
  Zeros<std::byte> frames_;
  Extent listed_size_{};
  std::vector<Extent> local_ids_;  ///< for groups of `listed_size_`
  Extent origin_{};
  std::vector<std::uint32_t> points_;
  std::vector<std::uint8_t> waits_;
  std::vector<Contribution> contributions_;
  std::vector<std::uint32_t> parted_at_;
};

}  // namespace kl::cpu::watch
