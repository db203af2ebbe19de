#include "cpu-backend/compiler/guarded_run.h"

#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>

#include <cfenv>
#include <csetjmp>
#include <exception>
#include <mutex>
#include <string>
#include <system_error>

#include "cpu-backend/compiler/diagnostics.h"

namespace kl::cpu {
namespace {

/// Clang recurses once for each level of an expression, and generated kernels have very deep ones.
constexpr std::size_t stack_bytes = std::size_t{256} << 20;

struct Run {
  const std::function<void()>& work;
  std::exception_ptr exception;
  std::jmp_buf escape;
};

thread_local Run* current_run = nullptr;

/// These are private to the driver, since it has its own copy of LLVM.
void install_llvm_handlers() {
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
    const auto failure = [=] {
      return CompileError(std::string("error: the compiler failed: ") + reason + "\n");
    };
    if (!current_run) throw failure();
    current_run->exception = std::make_exception_ptr(failure());
    // LLVM is built without exceptions, and may have stopped half way through a change. Unwinding would run
    // the destructors of what it was changing.
    std::longjmp(current_run->escape, 1);
  });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
}

void* thread_main(void* argument) {
  current_run = static_cast<Run*>(argument);
  std::fesetenv(FE_DFL_ENV);
  if (setjmp(current_run->escape) != 0) return nullptr;
  try {
    current_run->work();
  } catch (...) {
    current_run->exception = std::current_exception();
  }
  return nullptr;
}

}  // namespace

void run_guarded(const std::function<void()>& work) {
  static std::once_flag once;
  std::call_once(once, install_llvm_handlers);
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
}

}  // namespace kl::cpu
