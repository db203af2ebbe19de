#include "cpu-backend/runtime/command.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "cpu-backend/runtime/clock.h"
#include "cpu-backend/runtime/stream.h"

namespace kl::cpu {
namespace {

/// Listeners are rare, so one lock serves every command.
std::mutex listeners_mutex;

}  // namespace

Command::Command(Stream* stream) : stream_(stream), status_(stream ? queued : submitted) {}

Command::~Command() = default;

void Command::when(int threshold, std::function<void(int)> listener) {
  std::unique_lock lock(listeners_mutex);
  // Set before the status is read: a thread that changes the status then sees the flag, or is seen here.
  has_listeners_ = true;
  const int reached = status();
  if (reached > threshold) {
    listeners_.push_back({threshold, std::move(listener)});
    return;
  }
  lock.unlock();
  listener(reached < complete ? reached : threshold);
}

void Command::flush() const {
  if (stream_ && !done()) stream_->flush();
}

void Command::wait() {
  if (done()) return;
  if (stream_) {
    stream_->work_until_done(*this);
  } else {
    status_.wait(submitted);
  }
}

bool Command::conclude(int status) {
  int expected = submitted;
  if (!status_.compare_exchange_strong(expected, status)) return false;
  status_.notify_all();
  notify(status);
  return true;
}

Command* Command::obstacle() {
  for (; prerequisites_done_ < order.prerequisites.size(); ++prerequisites_done_) {
    Command* prerequisite = order.prerequisites[prerequisites_done_].get();
    if (!prerequisite->done()) return prerequisite;
  }
  return nullptr;
}

int Command::run() {
  int outcome = complete;
  if (std::ranges::any_of(order.prerequisites,
                          [](const auto& other) { return other->status() < complete; })) {
    outcome = prerequisite_failed;
  } else {
    advance(running);
    if (is_timed) times_.started = now_ns();
    try {
      execute();
    } catch (...) {
      outcome = out_of_resources;
    }
    if (is_timed) times_.ended = now_ns();
  }
  return outcome;
}

void Command::let_go() {
  order.prerequisites.clear();
  drop_resources();
}

void Command::advance(int status) {
  status_ = status;
  notify(status);
}

void Command::notify(int status) {
  if (!has_listeners_) return;
  for (const int threshold : {submitted, running, complete}) {
    if (status > threshold) return;
    std::unique_lock lock(listeners_mutex);
    // NOLINTNEXTLINE(modernize-loop-convert): a listener may add others.
    for (std::size_t i = 0; i < listeners_.size(); ++i) {
      if (listeners_[i].threshold != threshold || !listeners_[i].call) continue;
      {
        const auto call = std::exchange(listeners_[i].call, nullptr);
        lock.unlock();
        call(status < complete ? status : threshold);
      }
      lock.lock();
    }
  }
}

}  // namespace kl::cpu
