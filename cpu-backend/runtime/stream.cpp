#include "cpu-backend/runtime/stream.h"

#include <utility>

#include "cpu-backend/runtime/background.h"
#include "cpu-backend/runtime/clock.h"

namespace kl::cpu {
namespace {

/// Long enough to make the cost of one wake-up small beside the batch of commands that it serves.
constexpr std::uint64_t max_unflushed_ns = 500'000;

/// A background thread and the one that submits share the stream's lock and the counts of what commands own.
/// Taking those from each other's cache costs more than a small kernel, so they are touched once for a batch.
constexpr std::uint64_t max_batch_ns = 100'000;
constexpr unsigned commands_per_clock = 8;

}  // namespace

void Stream::submit(Command& command) {
  const std::uint64_t now = now_ns();
  command.times_.queued = now;
  command.Retain();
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
  flushed_ = submitted_;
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
  const std::uint64_t goal = submitted_;
  work_until(lock, goal, [&] { return !first_ || first_->sequence_ > goal; });
}

void Stream::work_until_done(const Command& command) {
  Lock lock(mutex_);
  work_until(lock, command.sequence_, [&] { return command.done(); });
}

template <class Done>
void Stream::work_until(Lock& lock, std::uint64_t goal, Done done) {
  while (!done()) {
    if (const Ref obstacle = !running_ && first_->order.before_later ? first_->obstacle() : nullptr) {
      // Nothing here can run before it, so this thread is of more use in the obstacle's stream.
      lock.unlock();
      obstacle->wait();
    } else if (!step(lock, goal) && !step(lock, flushed_)) {
      ++sleepers_;
      // A batch that has not seen the count rise may have completed the command by now.
      if (!done()) changed_.wait(lock);
      --sleepers_;
    }
    if (!lock) lock.lock();
  }
  flush(lock);
}

void Stream::work_in_background() {
  Lock lock(mutex_);
  while (sleepers_ == 0 && step(lock, flushed_)) {
  }
  in_background_ = false;
}

bool Stream::step(Lock& lock, std::uint64_t goal) {
  if (running_) return false;
  for (Command* command = first_; command && command->sequence_ <= goal; command = command->next_) {
    if (command == first_ || !command->order.after_earlier) {
      Command* obstacle = command->obstacle();
      if (!obstacle) {
        run(lock, *command, goal);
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

void Stream::run(Lock& lock, Command& first, std::uint64_t goal) {
  running_ = true;
  // Only the last command's link can change while the lock is released.
  const Command* const limit = last_;
  lock.unlock();
  Command& last = run_batch(first, *limit, goal);
  lock.lock();
  (first.previous_ ? first.previous_->next_ : first_) = last.next_;
  (last.next_ ? last.next_->previous_ : last_) = first.previous_;
  last.next_ = nullptr;
  running_ = false;
  if (sleepers_ > 0) changed_.notify_all();
  // By now the commands own nothing but this stream, which the running thread owns too.
  for (Command* command = &first; command;) std::exchange(command, command->next_)->Release();
}

Command& Stream::run_batch(Command& first, const Command& limit, std::uint64_t goal) {
  const auto continues = [&](const Command& command) {
    return &command != &limit && command.sequence_ < goal && command.is_routine() &&
           command.next_->is_routine();
  };
  const std::uint64_t deadline = continues(first) ? now_ns() + max_batch_ns : 0;
  Command* last = &first;
  int outcome = last->run();
  for (unsigned done = 1; continues(*last) && (done % commands_per_clock != 0 || now_ns() < deadline);
       ++done) {
    last->advance(outcome);
    if (sleepers_ > 0) break;
    last = last->next_;
    outcome = last->run();
  }
  for (Command* command = &first; command != last; command = command->next_) command->let_go();
  last->let_go();
  last->advance(outcome);
  return *last;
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
