#include "cpu-backend/compiler/guarded_run.h"

#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>

#include <array>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <exception>
#include <mutex>
#include <string>
#include <system_error>

#include "cpu-backend/compiler/kernel_code.h"

namespace kl::cpu {
namespace {

/// Clang recurses once for each level of an expression, and generated kernels have very deep ones.
constexpr std::size_t stack_bytes = std::size_t{256} << 20;
constexpr std::size_t signal_stack_bytes = std::size_t{64} << 10;
constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

struct Run {
  const std::function<void()>& work;
  std::exception_ptr exception;
  const char* failure = nullptr;
  std::string reason;
  sigjmp_buf escape;
};

/// A key and not `thread_local`, whose first use by a thread may allocate, which a signal handler must not.
pthread_key_t current_run;

[[noreturn]] void abandon(Run& run, const char* failure) {
  run.failure = failure;
  siglongjmp(run.escape, 1);
}

/// Handles crashes for as long as some thread compiles. LLVM's own recovery is not used, since it also takes
/// the faults of other threads, and virtual machines such as Java's rely on theirs.
class CrashHandlers {
public:
  CrashHandlers() {
    const std::scoped_lock lock(mutex_);
    if (users_++ > 0) return;
    struct sigaction ours{};
    ours.sa_sigaction = handle;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int signal : crash_signals) {
      sigaction(signal, nullptr, &previous_[signal]);
      sigaction(signal, &ours, nullptr);
    }
  }
  CrashHandlers(const CrashHandlers&) = delete;
  CrashHandlers& operator=(const CrashHandlers&) = delete;

  ~CrashHandlers() {
    const std::scoped_lock lock(mutex_);
    if (--users_ > 0) return;
    for (const int signal : crash_signals) {
      struct sigaction now{};
      sigaction(signal, nullptr, &now);
      if (now.sa_sigaction == handle) sigaction(signal, &previous_[signal], nullptr);
    }
  }

private:
  static void handle(int signal, siginfo_t* info, void* context) {
    if (auto* run = static_cast<Run*>(pthread_getspecific(current_run))) abandon(*run, sigdescr_np(signal));
    const struct sigaction& theirs = previous_[signal];
    if (theirs.sa_handler == SIG_DFL || theirs.sa_handler == SIG_IGN) {
      sigaction(signal, &theirs, nullptr);
      raise(signal);
    } else if ((theirs.sa_flags & SA_SIGINFO) != 0) {
      theirs.sa_sigaction(signal, info, context);
    } else {
      theirs.sa_handler(signal);
    }
  }

  static inline std::mutex mutex_;
  static inline unsigned users_ = 0;
  static inline std::array<struct sigaction, NSIG> previous_{};
};

/// These are private to the driver, since it has its own copy of LLVM.
void install_llvm_handlers() {
  pthread_key_create(&current_run, nullptr);
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
    auto* run = static_cast<Run*>(pthread_getspecific(current_run));
    if (!run) throw CompileError(std::string("error: the compiler failed: ") + reason + "\n");
    run->reason = reason;
    abandon(*run, run->reason.c_str());
  });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
}

void* thread_main(void* argument) {
  Run& run = *static_cast<Run*>(argument);
  std::fesetenv(FE_DFL_ENV);
  // At the top of the stack, which is still there when the bottom overflows.
  std::array<char, signal_stack_bytes> signal_stack;
  const stack_t ours{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  stack_t usual{};
  sigaltstack(&ours, &usual);
  if (sigsetjmp(run.escape, 1) == 0) {
    pthread_setspecific(current_run, &run);
    try {
      run.work();
    } catch (...) {
      run.exception = std::current_exception();
    }
  }
  pthread_setspecific(current_run, nullptr);
  sigaltstack(&usual, nullptr);
  return nullptr;
}

}  // namespace

void run_guarded(const std::function<void()>& work) {
  static std::once_flag once;
  std::call_once(once, install_llvm_handlers);
  const CrashHandlers handlers;
  Run run{work};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, thread_main, &run);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "error: cannot start the compiler");
  pthread_join(thread, nullptr);
  if (run.exception) std::rethrow_exception(run.exception);
  if (run.failure) throw CompileError(std::string("error: the compiler failed: ") + run.failure + "\n");
}

}  // namespace kl::cpu
