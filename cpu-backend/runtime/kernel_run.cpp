#include "cpu-backend/runtime/kernel_run.h"

#include <pmmintrin.h>

#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "cpu-backend/runtime/clock.h"
#include "cpu-backend/runtime/host_memory.h"
#include "cpu-backend/runtime/tallies.h"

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

  /// The launch whose tallies it holds until they are added up, if any.
  std::atomic<const void*> keeper{nullptr};

private:
  HostMemory memory_;
  std::uint64_t context_ = 0;
  std::size_t own_bytes_ = 0;  ///< from the start, which hold only zeros and what `context_` wrote
};

thread_local std::shared_ptr<ThreadScratch> own_scratch;

/// The scratch memory of the threads that run one launch.
class LaunchScratch {
public:
  LaunchScratch(const PreparedLaunch& launch, std::uint64_t context) : launch_(launch), context_(context) {}
  LaunchScratch(const LaunchScratch&) = delete;
  LaunchScratch& operator=(const LaunchScratch&) = delete;
  ~LaunchScratch() {
    for (const auto& scratch : kept_) scratch->keeper = nullptr;
  }

  std::byte* of_this_thread() {
    std::shared_ptr<ThreadScratch>& own = own_scratch;
    const void* keeper = own ? own->keeper.load() : nullptr;
    // A launch on another queue may have yet to add up what this thread counted.
    if (!own || (keeper && keeper != this)) own = std::make_shared<ThreadScratch>();
    std::byte* memory = own->reserve(launch_.scratch_bytes, context_);
    if (!launch_.has_tallies || keeper == this) return memory;
    clear_tallies(launch_, memory);
    const std::scoped_lock lock(mutex_);
    kept_.push_back(own);
    own->keeper = this;
    return memory;
  }

  void close_this_threads() {
    ThreadTallies closed = close_tallies(launch_, of_this_thread());
    const std::scoped_lock lock(mutex_);
    std::erase_if(tallied_, [&](const ThreadTallies& earlier) { return earlier.scratch == closed.scratch; });
    tallied_.push_back(std::move(closed));
  }

  std::span<const ThreadTallies> tallied() const { return tallied_; }

private:
  const PreparedLaunch& launch_;
  std::uint64_t context_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<ThreadScratch>> kept_;
  std::vector<ThreadTallies> tallied_;
};

void add_up(ThreadTeam& team, const PreparedLaunch& launch, std::span<const ThreadTallies> threads,
            const RunProfile& profile) {
  constexpr double slice_ns = 3'000;
  const auto body = [&](std::uint64_t first, std::uint64_t last) {
    const KernelFloatMode mode(profile.flush_denormals);
    for (std::uint64_t slice = first; slice < last; ++slice) add_up_tallies(launch, threads, slice);
  };
  team.run({tally_slices(launch), slice_ns, profile.max_threads}, std::ref(body));
}

}  // namespace

void run_kernel(ThreadTeam& team, const PreparedLaunch& launch, const std::byte* args, RunProfile& profile,
                std::uint64_t context) {
  LaunchScratch scratch(launch, context);
  const auto body = [&](std::uint64_t first, std::uint64_t last) {
    const KernelFloatMode mode(profile.flush_denormals);
    launch.run(args, scratch.of_this_thread(), first, last);
  };
  const Extent& tile = launch.geometry.tile;
  const auto items = static_cast<double>(tile[0] * tile[1] * tile[2]);
  const double expected_ns = profile.work_item_ns.load(std::memory_order_relaxed) * items;
  ThreadTeam::Job job{launch.task_count, expected_ns, profile.max_threads};
  const auto close = [&] { scratch.close_this_threads(); };
  if (launch.has_tallies) job.leave = close;
  const std::uint64_t start = launch.clock ? now_ns() : 0;
  const double task_ns = team.run(job, std::ref(body));
  if (!scratch.tallied().empty()) add_up(team, launch, scratch.tallied(), profile);
  if (launch.clock) *launch.clock += now_ns() - start + 1;
  if (task_ns != expected_ns) profile.work_item_ns.store(task_ns / items, std::memory_order_relaxed);
}

}  // namespace kl::cpu
