#pragma once

#include <atomic>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <functional>
#include <vector>

#include "cpu-backend/runtime/ref.h"

namespace kl::cpu {

class Stream;

/// A piece of work in a `Stream`, and its progress. Without a stream, it is completed by `conclude`.
class Command : public RefCounted {
public:
  /// Statuses are OpenCL's: they only fall, and a negative one is an error.
  static constexpr int queued = 3;
  static constexpr int submitted = 2;
  static constexpr int running = 1;
  static constexpr int complete = 0;
  static constexpr int out_of_resources = -5;
  static constexpr int prerequisite_failed = -14;

  struct Times {
    std::uint64_t queued = 0;
    std::uint64_t started = 0;
    std::uint64_t ended = 0;
  };

  /// What must hold before a command runs. Set before it is submitted.
  struct Order {
    bool after_earlier = true;  ///< it waits for every earlier command of its stream
    bool before_later = true;   ///< every later one waits for it
    boost::container::small_vector<Ref<Command>, 2> prerequisites;
  };

  explicit Command(Stream* stream);
  ~Command() override;

  int status() const { return status_.load(); }
  bool done() const { return status() <= complete; }
  Stream* stream() const { return stream_.get(); }

  /// Valid once the command is done, if it `is_timed`.
  const Times& times() const { return times_; }

  /// Calls `listener` once the status is `threshold` or lower, at once if it already is. The listener gets
  /// `threshold` or the error, and runs on any thread, with no lock held.
  void when(int threshold, std::function<void(int)> listener);

  /// Makes sure that the command runs even if nobody waits for it.
  void flush() const;

  /// Blocks until the command is done, working on its stream meanwhile.
  void wait();

  /// Ends a command that has no stream. False if it had ended already.
  bool conclude(int status);

  Order order;
  bool is_timed = false;

private:
  friend class Stream;

  struct Listener {
    int threshold;
    std::function<void(int)> call;
  };

  /// The work. An exception fails the command.
  virtual void execute() {}

  /// Lets go of what only the work needed, since the application may keep the command for long.
  virtual void drop_resources() {}

  /// Whether the work may be so brief that it is worth completing before `drop_resources`, in a batch.
  virtual bool may_be_brief() const { return false; }

  /// Whether it can run as soon as the command before it, and in a batch with it.
  bool is_routine() const {
    return order.after_earlier && order.before_later && order.prerequisites.empty() && may_be_brief();
  }

  /// The first prerequisite that is not done, if any.
  Command* obstacle();

  /// Does the work, and returns the final status for `advance`.
  int run();
  void let_go();
  void advance(int status);
  void notify(int status);

  Ref<Stream> stream_;
  std::atomic<int> status_;
  Times times_;
  std::atomic<bool> has_listeners_{false};
  std::vector<Listener> listeners_;

  // These belong to the stream, under its lock.
  Command* next_ = nullptr;
  Command* previous_ = nullptr;
  std::uint64_t sequence_ = 0;
  std::size_t prerequisites_done_ = 0;
  const Command* watched_ = nullptr;
};

}  // namespace kl::cpu
