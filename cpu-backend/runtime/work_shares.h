#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>

namespace kl::cpu {

struct TaskRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;  ///< exclusive
};

/// Deals a range of tasks out to threads. Each starts with an equal, contiguous share and takes it from the
/// front, piece by piece. One that runs out steals the back half of the largest share left.
class WorkShares {
public:
  /// A claim is at least `grain` tasks, unless that would leave too few claims to even the load out.
  WorkShares(TaskRange tasks, unsigned members, std::uint64_t grain);

  /// The next tasks for `member`, or nothing when all have been claimed. One thread for each member.
  std::optional<TaskRange> claim(unsigned member);

private:
  /// Half a word each, so that both ends change in one atomic step.
  struct alignas(std::uint64_t) Units {
    std::uint32_t first;
    std::uint32_t last;

    std::uint32_t size() const { return last - first; }
  };

  /// Padded, so that no two lie in one cache line or in a pair that is fetched together.
  struct Share {
    Units units;
    char padding[128 - sizeof(Units)];
  };

  bool steal(unsigned thief);

  TaskRange tasks_;
  std::uint64_t unit_;  ///< tasks in a unit
  std::uint32_t max_claim_;
  boost::container::small_vector<Share, 128> shares_;
};

}  // namespace kl::cpu
