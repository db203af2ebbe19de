#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "cpu-backend/runtime/command.h"
#include "cpu-backend/runtime/ref.h"

namespace kl::cpu {

/// Commands that run one at a time, each as soon as its `Command::Order` allows.
///
/// Waking a thread costs far more than a small kernel, so submitting wakes nobody. A thread that waits for
/// a command runs the stream itself; only work that is flushed and not waited for goes to a background
/// thread.
class Stream : public RefCounted {
public:
  /// Appends `command`. Flushes if earlier commands have lain here for long, so that none pile up.
  void submit(Command& command);

  /// Makes the submitted commands progress without the caller.
  void flush();

  /// Blocks until every command submitted so far is done.
  void finish();

  void work_until_done(const Command& command);

private:
  using Lock = std::unique_lock<std::mutex>;

  /// Works on the commands up to the sequence number `goal`.
  template <class Done>
  void work_until(Lock& lock, std::uint64_t goal, Done done);
  void work_in_background();

  /// Runs commands up to `goal`, or arranges to hear when one can run. False if there was nothing to do.
  bool step(Lock& lock, std::uint64_t goal);
  void run(Lock& lock, Command& first, std::uint64_t goal);

  /// Runs `first` and the routine commands after it, for a short time and no further than `limit`, without
  /// the lock. Returns the last that it ran.
  Command& run_batch(Command& first, const Command& limit, std::uint64_t goal);
  void watch(Lock& lock, Command& obstacle);
  void flush(Lock& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  Command* first_ = nullptr;  ///< a list that owns its commands; one stays in it while it runs
  Command* last_ = nullptr;
  std::uint64_t submitted_ = 0;
  std::uint64_t flushed_ = 0;
  std::uint64_t unflushed_since_ = 0;  ///< 0 when everything is flushed
  bool running_ = false;
  bool in_background_ = false;
  alignas(64) std::atomic<unsigned> sleepers_{
      0};  ///< on a line of its own, since it is read without the lock
};

}  // namespace kl::cpu
