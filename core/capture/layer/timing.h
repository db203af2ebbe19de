#pragma once

#include <bit>
#include <deque>
#include <functional>

#include "core/capture/layer/driver.h"
#include "core/capture/layer/recorder.h"

/// Counts every command, and times it by its event. An event costs microseconds, so of commands that are
/// themselves that short only a random sample is timed.
namespace kl::layer {

/// One subject's commands.
class Meter {
public:
  /// Commands within a factor of two in size. They are sampled apart, so that a rare large one is not missed.
  struct Stratum {
    Meter& meter;
    journal::Counter& counter;
    std::atomic<std::uint64_t> next_timed = 0;  ///< As a count.
    std::atomic<std::uint64_t> last_timed = 0;
  };

  explicit Meter(const journal::Subject& description) : subject(recorder().introduce(description)) {}

  Stratum& stratum(std::uint64_t size) {
    std::atomic<Stratum*>& place = strata_[std::bit_width(size)];
    if (place == nullptr) [[unlikely]]
      add_stratum(place);
    return *place;
  }

  const std::uint32_t subject;
  std::atomic<std::uint64_t> total_ns = 0;
  std::atomic<std::uint64_t> longest_ns = 0;

private:
  void add_stratum(std::atomic<Stratum*>& place);

  std::mutex mutex_;
  std::array<std::atomic<Stratum*>, 65> strata_{};
};

/// The commands of one queue whose times are still to be read.
class QueueClock {
public:
  /// Enqueues through `call(event)`, which returns whether it did. `event` is the program's, and may be null.
  template <class Call>
  void measure(Meter::Stratum& stratum, std::uint64_t bytes, cl_event* event, const Call& call,
               bool must_time = false) {
    const bool is_due = must_time || std::atomic_ref(stratum.counter.count) + 1 >= stratum.next_timed;
    if (!is_due) {
      if (call(event)) count(stratum, bytes);
      return;
    }
    Pending command{.stratum = &stratum, .called_ns = journal::now_ns()};
    if (!call(event != nullptr ? event : command.event.place())) return;
    command.returned_ns = journal::now_ns();
    if (event != nullptr) command.event = hold(*event);
    await(std::move(command), count(stratum, bytes));
  }

  /// Records the commands that have ended, on every queue.
  static void collect_all();

private:
  struct Pending {
    HeldEvent event;
    Meter::Stratum* stratum = nullptr;
    std::int64_t called_ns = 0;
    std::int64_t returned_ns = 0;
    std::uint32_t weight = 0;
    std::uint32_t sequence = 0;
  };

  static std::uint64_t count(Meter::Stratum& stratum, std::uint64_t bytes) {
    // A lost update here only blurs the estimate of launch overhead.
    commands.store(commands.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    if (bytes != 0) std::atomic_ref(stratum.counter.bytes) += bytes;
    return ++std::atomic_ref(stratum.counter.count);
  }
  void await(Pending command, std::uint64_t count);
  void collect();
  void record(const Pending& command);

  static inline std::atomic<std::uint32_t> commands;
  std::mutex mutex_;
  std::deque<Pending> pending_;
  std::uint32_t number_ = 0;
  std::int64_t host_minus_device_ns_ = INT64_MIN;
};

/// 0 when the driver does not tell.
std::uint64_t duration_of(cl_event event);

}  // namespace kl::layer
