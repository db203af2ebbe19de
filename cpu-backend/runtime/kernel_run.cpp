#include "cpu-backend/runtime/kernel_run.h"

#include <pmmintrin.h>

#include <cstring>
#include <utility>

#include "cpu-backend/runtime/clock.h"
#include "cpu-backend/runtime/host_memory.h"

namespace kl::cpu {
namespace {

static_assert(HostMemory::alignment % PreparedLaunch::scratch_alignment == 0);

/// Gives kernels OpenCL's arithmetic, whatever rounding and traps the application has chosen for its thread.
class KernelFloatMode {
public:
  explicit KernelFloatMode(bool flush_denormals) {
    const unsigned wanted = _MM_MASK_MASK | (flush_denormals ? _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON : 0);
    if ((saved_ & ~_MM_EXCEPT_MASK) != wanted) _mm_setcsr(wanted);
  }
  KernelFloatMode(const KernelFloatMode&) = delete;
  KernelFloatMode& operator=(const KernelFloatMode&) = delete;
  ~KernelFloatMode() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }

private:
  unsigned saved_ = _mm_getcsr();
};

/// Holds local memory and private arrays. What one context left there is never shown to another.
class ThreadScratch {
public:
  std::byte* reserve(std::size_t bytes, std::uint64_t context) {
    if (memory_.size() < bytes) {
      memory_ = HostMemory(bytes);
      context_ = context;
      own_bytes_ = bytes;
    }
    if (bytes > 0 && std::exchange(context_, context) != context) own_bytes_ = 0;
    if (own_bytes_ < bytes) {
      std::memset(memory_.data() + own_bytes_, 0, bytes - own_bytes_);
      own_bytes_ = bytes;
    }
    return memory_.data();
  }

private:
  HostMemory memory_;
  std::uint64_t context_ = 0;
  std::size_t own_bytes_ = 0;  ///< from the start, which hold only zeros and what `context_` wrote
};

thread_local ThreadScratch scratch;

}  // namespace

void run_kernel(ThreadTeam& team, const PreparedLaunch& launch, const std::byte* args, RunProfile& profile,
                std::uint64_t context) {
  const auto body = [&](std::uint64_t first, std::uint64_t last) {
    const KernelFloatMode mode(profile.flush_denormals);
    launch.run(args, scratch.reserve(launch.scratch_bytes, context), first, last);
  };
  const Extent& tile = launch.geometry.tile;
  const auto items = static_cast<double>(tile[0] * tile[1] * tile[2]);
  const double expected_ns = profile.work_item_ns.load(std::memory_order_relaxed) * items;
  ThreadTeam::Job job{launch.task_count, expected_ns, profile.max_threads};
  const auto open = [&] { body(PreparedLaunch::open_tallies, PreparedLaunch::open_tallies); };
  const auto close = [&] { body(PreparedLaunch::close_tallies, PreparedLaunch::close_tallies); };
  if (launch.has_tallies) {
    job.enter = open;
    job.leave = close;
  }
  const std::uint64_t start = launch.clock ? now_ns() : 0;
  const double task_ns = team.run(job, std::ref(body));
  if (launch.clock) *launch.clock += now_ns() - start + 1;
  if (task_ns != expected_ns) profile.work_item_ns.store(task_ns / items, std::memory_order_relaxed);
}

}  // namespace kl::cpu
