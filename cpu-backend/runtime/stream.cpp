#include "cpu-backend/runtime/stream.h"

#include "cpu-backend/runtime/background.h"
#include "cpu-backend/runtime/clock.h"

namespace kl::cpu {
namespace {

/// Long enough to make the cost of one wake-up small beside the batch of commands that it serves.
constexpr std::uint64_t max_unflushed_ns = 500'000;

}  // namespace

void Stream::submit(Command& command) {
  const std::uint64_t now = now_ns();
  command.times_.queued = now;
  command.add_owner();
  Lock lock(mutex_);
  command.sequence_ = ++submitted_;
  command.previous_ = last_;
  (last_ ? last_->next_ : first_) = &command;
  last_ = &command;
  if (unflushed_since_ == 0 || first_ == last_) unflushed_since_ = now;
  if (now > unflushed_since_ + max_unflushed_ns) flush(lock);
}

void Stream::flush() {
  Lock lock(mutex_);
  flush(lock);
}

void Stream::flush(Lock& lock) {
  unflushed_since_ = 0;
  // Whoever runs a command, or sleeps until one is done, looks at the others before leaving.
  if (!first_ || running_) return;
  if (sleepers_ > 0) {
    changed_.notify_all();
  } else if (!in_background_) {
    in_background_ = true;
    lock.unlock();
    try {
      run_in_background([self = Ref(this)] { self->work_in_background(); });
    } catch (const std::exception&) {
      // No thread can be had, and flushed work must still progress.
      work_in_background();
    }
  }
}

void Stream::finish() {
  Lock lock(mutex_);
  work_until(lock, [this, last = submitted_] { return !first_ || first_->sequence_ > last; });
}

void Stream::work_until_done(const Command& command) {
  Lock lock(mutex_);
  work_until(lock, [&] { return command.done(); });
}

template <class Done>
void Stream::work_until(Lock& lock, Done done) {
  while (!done()) {
    if (const Ref obstacle = !running_ && first_->order.before_later ? first_->obstacle() : nullptr) {
      // Nothing here can run before it, so this thread is of more use in the obstacle's stream.
      lock.unlock();
      obstacle->wait();
    } else if (!step(lock)) {
      ++sleepers_;
      changed_.wait(lock);
      --sleepers_;
    }
    if (!lock) lock.lock();
  }
  flush(lock);
}

void Stream::work_in_background() {
  Lock lock(mutex_);
  while (sleepers_ == 0 && step(lock)) {
  }
  in_background_ = false;
}

bool Stream::step(Lock& lock) {
  if (running_) return false;
  for (Command* command = first_; command; command = command->next_) {
    if (command == first_ || !command->order.after_earlier) {
      Command* obstacle = command->obstacle();
      if (!obstacle) {
        run(lock, *command);
        return true;
      }
      if (obstacle->stream() != this && std::exchange(command->watched_, obstacle) != obstacle) {
        watch(lock, *obstacle);
        return true;
      }
    }
    if (command->order.before_later) break;
  }
  return false;
}

void Stream::run(Lock& lock, Command& command) {
  running_ = true;
  lock.unlock();
  command.run(timed_);
  lock.lock();
  (command.previous_ ? command.previous_->next_ : first_) = command.next_;
  (command.next_ ? command.next_->previous_ : last_) = command.previous_;
  running_ = false;
  if (sleepers_ > 0) changed_.notify_all();
  // By now the command owns nothing but this stream, which the running thread owns too.
  command.drop_owner();
}

void Stream::watch(Lock& lock, Command& obstacle) {
  {
    const Ref owner(&obstacle);
    lock.unlock();
    obstacle.when(Command::complete, [self = Ref(this)](int) { self->flush(); });
    obstacle.flush();
  }
  lock.lock();
}

}  // namespace kl::cpu
