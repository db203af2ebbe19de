#include "core/capture/layer/timing.h"

#include <algorithm>
#include <random>

namespace kl::layer {
namespace {

/// So many commands of a stratum are all timed.
constexpr std::uint64_t commands_before_sampling = 200;
/// After those, one is timed in this much of their time: NVIDIA's 6 µs for an event are then 1%.
constexpr std::uint64_t sampling_period_ns = 600'000;
constexpr std::uint64_t widest_mean_gap = 256;

struct Clocks {
  std::mutex mutex;
  std::deque<QueueClock*> all;
  std::atomic<std::size_t> pending = 0;
};

std::uint64_t gap_after(journal::Counter& counter, std::uint64_t count) {
  const std::uint64_t covered = std::atomic_ref(counter.covered);
  if (count < commands_before_sampling || covered == 0) return 1;
  const std::uint64_t mean_ns = std::atomic_ref(counter.covered_ns) / covered + 1;
  const std::uint64_t mean_gap = std::clamp<std::uint64_t>(sampling_period_ns / mean_ns, 1, widest_mean_gap);
  static thread_local std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): any sequence serves
  return 1 + random() % (2 * mean_gap - 1);
}

std::int64_t stamp(cl_event event, cl_profiling_info name) {
  return info<std::int64_t>(next.clGetEventProfilingInfo, event, name);
}

}  // namespace

std::uint64_t duration_of(cl_event event) {
  return std::max<std::int64_t>(
      0, stamp(event, CL_PROFILING_COMMAND_END) - stamp(event, CL_PROFILING_COMMAND_START));
}

void Meter::add_stratum(std::atomic<Stratum*>& place) {
  const std::lock_guard lock(mutex_);
  if (place == nullptr) place = new Stratum{*this, recorder().add_counter(subject)};
}

void QueueClock::await(Pending command, std::uint64_t count) {
  Meter::Stratum& stratum = *command.stratum;
  const std::uint64_t last = stratum.last_timed.exchange(count);
  command.weight = count > last ? count - last : 1;
  command.sequence = commands;
  stratum.next_timed = count + gap_after(stratum.counter, count);
  auto& clocks = per_process<Clocks>();
  {
    const std::lock_guard lock(mutex_);
    if (number_ == 0) {
      const std::lock_guard list_lock(clocks.mutex);
      clocks.all.push_back(this);
      number_ = clocks.all.size();
    }
    pending_.push_back(std::move(command));
    ++clocks.pending;
  }
  collect();
}

void QueueClock::collect() {
  while (true) {
    // Released after the lock: that may call the program back, and the program may call OpenCL.
    Pending command;
    const std::lock_guard lock(mutex_);
    if (pending_.empty() || !has_ended(pending_.front().event.get())) return;
    command = std::move(pending_.front());
    pending_.pop_front();
    --per_process<Clocks>().pending;
    record(command);
  }
}

void QueueClock::collect_all() {
  auto& clocks = per_process<Clocks>();
  for (std::size_t i = 0; clocks.pending > 0; ++i) {
    std::unique_lock lock(clocks.mutex);
    if (i == clocks.all.size()) return;
    QueueClock* clock = clocks.all[i];
    lock.unlock();
    clock->collect();
  }
}

void QueueClock::record(const Pending& command) {
  cl_event event = command.event.get();
  const std::int64_t queued = stamp(event, CL_PROFILING_COMMAND_QUEUED);
  const std::int64_t start = stamp(event, CL_PROFILING_COMMAND_START);
  const std::int64_t end = stamp(event, CL_PROFILING_COMMAND_END);
  if (start == 0 || end < start) return;
  const std::uint64_t ns = end - start;
  journal::Counter& counter = command.stratum->counter;
  ++std::atomic_ref(counter.timed);
  std::atomic_ref(counter.covered_ns) += ns * command.weight;
  std::atomic_ref(counter.covered) += command.weight;
  Meter& meter = command.stratum->meter;
  meter.total_ns += ns * command.weight;
  if (ns > meter.longest_ns) meter.longest_ns = ns;
  // The command was queued during its call, which bounds the difference between the two clocks.
  host_minus_device_ns_ =
      std::clamp(host_minus_device_ns_, command.called_ns - queued, command.returned_ns - queued);
  recorder().add_span(
      {meter.subject, number_, start + host_minus_device_ns_, ns, command.weight, command.sequence});
}

}  // namespace kl::layer
