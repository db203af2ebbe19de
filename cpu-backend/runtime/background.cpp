#include "cpu-backend/runtime/background.h"

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace kl::cpu {
namespace {

class Helpers {
public:
  void start(std::function<void()> job) {
    std::unique_lock lock(mutex_);
    if (jobs_.size() >= idle_) {
      std::thread([this] { serve(); }).detach();
      ++idle_;
    }
    jobs_.push_back(std::move(job));
    lock.unlock();
    posted_.notify_one();
  }

private:
  [[noreturn]] void serve() {
    pthread_setname_np(pthread_self(), "kl-cpu-queue");
    std::unique_lock lock(mutex_);
    for (;;) {
      posted_.wait(lock, [this] { return !jobs_.empty(); });
      auto job = std::move(jobs_.front());
      jobs_.pop_front();
      --idle_;
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      ++idle_;
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> jobs_;
  std::size_t idle_ = 0;
};

}  // namespace

void run_in_background(std::function<void()> job) {
  // Never destroyed: its threads live until the process ends.
  static Helpers& pool = *new Helpers;
  pool.start(std::move(job));
}

}  // namespace kl::cpu
