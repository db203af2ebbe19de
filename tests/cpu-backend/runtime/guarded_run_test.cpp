#include "cpu-backend/compiler/guarded_run.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Support/ErrorHandling.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "cpu-backend/compiler/kernel_code.h"

namespace kl::cpu {
namespace {

auto fails_with(const char* reason) {
  return testing::ThrowsMessage<CompileError>(testing::HasSubstr(reason));
}

TEST(GuardedRun, TurnsCrashesAndFatalErrorsIntoExceptions) {
  EXPECT_THAT([] { run_guarded([] { std::raise(SIGSEGV); }); }, fails_with("Segmentation fault"));
  EXPECT_THAT([] { run_guarded([] { std::abort(); }); }, fails_with("Aborted"));
  EXPECT_THAT([] { run_guarded([] { llvm::report_fatal_error("cannot select"); }); },
              fails_with("cannot select"));
  EXPECT_THROW(run_guarded([] { throw std::out_of_range("its own"); }), std::out_of_range);
}

TEST(GuardedRun, LeavesOtherThreadsFaultsToTheApplication) {
  static std::atomic<int> faults = 0;
  const auto ours = +[](int) { ++faults; };
  const auto usual = std::signal(SIGSEGV, ours);
  run_guarded([] { std::thread([] { std::raise(SIGSEGV); }).join(); });
  EXPECT_EQ(faults, 1);
  EXPECT_EQ(std::signal(SIGSEGV, usual), ours);
}

}  // namespace
}  // namespace kl::cpu
