#include "cpu-backend/runtime/kernel_run.h"

#include <pmmintrin.h>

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

std::byte* thread_scratch(std::size_t bytes) {
  thread_local HostMemory scratch;
  if (scratch.size() < bytes) scratch = HostMemory(bytes);
  return scratch.data();
}

}  // namespace

void run_kernel(ThreadTeam& team, const PreparedLaunch& launch, const std::byte* args, RunProfile& profile) {
  const auto body = [&](std::uint64_t first, std::uint64_t last) {
    const KernelFloatMode mode(profile.flush_denormals);
    launch.run(args, thread_scratch(launch.scratch_bytes), first, last);
  };
  const Extent& tile = launch.geometry.tile;
  const auto items = static_cast<double>(tile[0] * tile[1] * tile[2]);
  const double expected_ns = profile.work_item_ns.load(std::memory_order_relaxed) * items;
  const double task_ns = team.run({launch.task_count, expected_ns, profile.max_threads}, std::ref(body));
  if (task_ns != expected_ns) profile.work_item_ns.store(task_ns / items, std::memory_order_relaxed);
}

}  // namespace kl::cpu
