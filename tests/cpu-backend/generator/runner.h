#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace kl::test {

/// The hash of a case's outputs. Nothing if the driver refused it, crashed or hung.
using Outcome = std::optional<std::uint64_t>;

/// Runs cases on one driver in a child process, which is replaced when it dies.
class Runner {
public:
  /// What the driver writes to the standard error is dropped if it is `silent`. A case is built together with
  /// those that follow it, `batch` in all, for a driver that is slow to start a build.
  Runner(std::string driver, bool silent, unsigned batch = 1)
      : driver_(std::move(driver)), silent_(silent), batch_(batch) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() { stop(); }

  Outcome run(std::uint64_t seed, const std::set<unsigned>& omitted, const std::string& options);

private:
  void start();
  void stop();

  std::string driver_;
  bool silent_;
  unsigned batch_;
  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace kl::test
