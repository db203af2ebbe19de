#pragma once

#include <atomic>
#include <cstddef>

#include "cpu-backend/compiler/launch.h"
#include "cpu-backend/runtime/thread_team.h"

namespace kl::cpu {

/// How one kernel is to be run, and what its earlier launches have shown. It has a cache line to itself,
/// since the threads that run launches use it while another prepares more.
struct alignas(64) RunProfile {
  bool flush_denormals = false;
  unsigned max_threads = 0;
  std::atomic<double> work_item_ns{0};  ///< 0 until it has been measured
};

/// Runs every task of `launch`. `context` is a number that no other OpenCL context has had. Throws
/// `std::bad_alloc` if a thread cannot have its scratch memory.
void run_kernel(ThreadTeam& team, const PreparedLaunch& launch, const std::byte* args, RunProfile& profile,
                std::uint64_t context);

}  // namespace kl::cpu
