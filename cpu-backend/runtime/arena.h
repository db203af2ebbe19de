#pragma once

#include <functional>
#include <memory>

namespace kl::cpu {

/// A limited number of oneTBB's threads, and the driver's only use of its scheduler.
class Arena {
public:
  explicit Arena(unsigned size);
  ~Arena();

  /// The processors that this process may use.
  static unsigned available_threads();

  /// Calls `work(member)` once for each member below `members`, at once as far as threads are free. Returns
  /// when all are done, and passes on an exception. Any number of threads may call it at once.
  void run(unsigned members, const std::function<void(unsigned)>& work);

private:
  struct Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace kl::cpu
