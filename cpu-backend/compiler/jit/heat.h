#pragma once

#include <atomic>
#include <deque>
#include <optional>
#include <vector>

#include "cpu-backend/compiler/launch_layout.h"

namespace kl::cpu {

/// A layout under which code that was compiled for `a` and code for `b` can run tasks of one launch, if there
/// is one.
std::optional<LaunchLayout> common_layout(const LaunchLayout& a, const LaunchLayout& b);

/// Deals the tasks of launches out among several codes for one kernel, and times each. All then meet the same
/// work, however much launches differ. Once it has seen enough, the fastest gets all the tasks that still
/// come, as from a long launch or from a program that enqueues far ahead.
class Heat final : public TaskDealer {
public:
  explicit Heat(std::uint64_t length_ns) : length_ns_(length_ns) {}

  /// Not once launches have it. `code` keeps `entry` mapped.
  void add(PreparedLaunch::Entry entry, std::shared_ptr<const void> code);

  void run(const PreparedLaunch& launch, const std::byte* args, std::byte* scratch, std::uint64_t first,
           std::uint64_t last) override;

  /// What each code would have taken for all the tasks that were timed, in the order of `add`. Empty until
  /// each has had some, and all threads and codes together have run for the heat's length.
  std::vector<double> times() const;

private:
  struct Entrant {
    PreparedLaunch::Entry entry;
    std::shared_ptr<const void> code;
    std::atomic<std::uint64_t> ns{0};
    std::atomic<std::uint64_t> items{0};
    std::atomic<std::uint64_t> pieces{0};
  };

  void look_for_leader();

  const std::uint64_t length_ns_;
  std::atomic<PreparedLaunch::Entry> leader_{nullptr};
  std::deque<Entrant> entrants_;
};

}  // namespace kl::cpu
