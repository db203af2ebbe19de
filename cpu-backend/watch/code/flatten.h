#pragma once

#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu::watch {

/// Expands the program's own functions into the kernel, and the built-ins that touch its memory or ask about
/// the work-item. The others stay calls, which count as one operation each. Nothing is optimised, and
/// `printf` prints nothing. Throws `CompileError`.
void flatten(SourceKernel& kernel);

/// Moves the kernel's body into a new function with these parameters. The old one keeps the kernel's.
llvm::Function& move_body(SourceKernel& kernel, llvm::FunctionType* type, llvm::StringRef name);

}  // namespace kl::cpu::watch
