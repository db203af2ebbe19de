#pragma once

#include <sys/types.h>

#include "tests/cpu-backend/generator/trial.h"

namespace kl::test {

/// Tries cases on one driver in a child process, which is replaced when it crashes or hangs.
class Runner {
public:
  /// A case hangs when the driver spends `seconds` of processor time on it, which unlike the clock ignores
  /// the machine's load. What the driver writes to the standard error is dropped if it is `silent`.
  Runner(std::string driver, unsigned seconds, bool silent)
      : driver_(std::move(driver)), seconds_(seconds), silent_(silent) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() { stop(); }

  /// Throws if the driver cannot be loaded.
  Outcome run(std::uint64_t seed, const std::set<unsigned>& omitted, const std::string& options);

private:
  void start();
  /// Returns the child's status, as `waitpid` gives it.
  int stop();

  std::string driver_;
  unsigned seconds_;
  bool silent_;
  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace kl::test
