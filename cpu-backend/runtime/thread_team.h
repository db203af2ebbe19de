#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <functional>

#include "cpu-backend/runtime/arena.h"

namespace kl::cpu {

/// The threads of one device: whoever calls `run`, and oneTBB workers.
class ThreadTeam {
public:
  /// Runs the tasks [first, last). Pass a `std::ref`, to which a `std::function` needs no allocation.
  using Body = std::function<void(std::uint64_t first, std::uint64_t last)>;

  struct Job {
    std::uint64_t task_count = 0;
    double task_ns = 0;        ///< what one task is expected to take; 0 if nobody knows
    unsigned max_threads = 0;  ///< 0 for the whole team
    /// A thread calls this after each of its runs of tasks that may be its last, before any of another job's.
    llvm::function_ref<void()> leave;
  };

  explicit ThreadTeam(unsigned size) : size_(size), arena_(size) {}

  unsigned size() const { return size_; }

  /// Runs every task once, each thread taking long runs of neighbours. A short job stays on the calling
  /// thread. Returns a better estimate of `Job::task_ns`. Any number of threads may call it at once.
  double run(const Job& job, const Body& body);

private:
  double share_out(std::uint64_t first, const Job& job, unsigned threads, const Body& body);

  unsigned size_;
  Arena arena_;
};

}  // namespace kl::cpu
