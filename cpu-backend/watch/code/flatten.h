#pragma once

#include "cpu-backend/compiler/ir/stages.h"
#include "cpu-backend/watch/request.h"

namespace kl::cpu::watch {

/// In a check, a call `void (i1 starts_copy, i64 arguments)` of this stands for `Port::meet`.
inline constexpr llvm::StringRef meeting_name = "kl.meeting";
/// The metadata on the variable that holds a function's result. It is the function's `DISubprogram`.
inline constexpr llvm::StringRef result_tag = "kl.result";

/// Expands the program's own functions into the kernel, and the built-ins that touch its memory or ask about
/// the work-item. The others stay calls, which count as one operation each. Nothing is optimised, and
/// `printf` prints nothing. Throws `CompileError`.
void flatten(SourceKernel& kernel, Use use);

/// Moves the kernel's body into a new function with these parameters. The old one keeps the kernel's.
llvm::Function& move_body(SourceKernel& kernel, llvm::FunctionType* type, llvm::StringRef name);

}  // namespace kl::cpu::watch
