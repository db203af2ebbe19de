#include "cpu-backend/compiler/guarded_run.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Support/ErrorHandling.h>

#include <atomic>
#include <csignal>

#include "cpu-backend/compiler/diagnostics.h"

namespace kl::cpu {
namespace {

auto fails_with(const char* reason) {
  return testing::ThrowsMessage<CompileError>(testing::HasSubstr(reason));
}

TEST(GuardedRun, TurnsFatalErrorsIntoExceptions) {
  EXPECT_THAT([] { run_guarded([] { llvm::report_fatal_error("cannot select"); }); },
              fails_with("cannot select"));
  EXPECT_THROW(run_guarded([] { throw std::out_of_range("its own"); }), std::out_of_range);
}

TEST(GuardedRun, LeavesSignalsToTheApplication) {
  static std::atomic<int> faults = 0;
  const auto ours = +[](int) { ++faults; };
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    const auto usual = std::signal(signal, ours);
    faults = 0;
    struct sigaction meanwhile{};
    run_guarded([&] {
      sigaction(signal, nullptr, &meanwhile);
      std::raise(signal);
    });
    EXPECT_EQ(meanwhile.sa_handler, ours);
    EXPECT_EQ(faults, 1);
    EXPECT_EQ(std::signal(signal, usual), ours);
  }
}

}  // namespace
}  // namespace kl::cpu
