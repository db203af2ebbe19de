#pragma once

#include <functional>

namespace kl::cpu {

/// Runs Clang or LLVM apart from the application: on a thread with a large stack and the default
/// floating-point mode. Exceptions pass through. A fatal error of LLVM's, which would end the process, is
/// thrown as `CompileError`; what `work` had on its stack is then abandoned, so it must hold no shared lock.
/// Signals belong to the application, so a crash goes to its handlers like any other.
void run_guarded(const std::function<void()>& work);

}  // namespace kl::cpu
