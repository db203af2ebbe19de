#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// Calls the wide form of the subroutine for the lanes of `mask`, which is null when all are on. That form is
/// only declared; `define_wide_subroutines` gives it its body.
llvm::Value* emit_wide_call(WideBuilder& b, llvm::CallInst& call, llvm::Value* mask);

/// Gives a body to every wide form in `module`, and to those that they call in turn.
void define_wide_subroutines(llvm::Module& module, const LaunchContext& context);

}  // namespace kl::cpu
