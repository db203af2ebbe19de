#pragma once

#include <chrono>

namespace kl {

class Stopwatch {
public:
  double nanoseconds() const {
    return std::chrono::duration<double, std::nano>(Clock::now() - start_).count();
  }
  double seconds() const { return nanoseconds() * 1e-9; }
  void restart() { start_ = Clock::now(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace kl
