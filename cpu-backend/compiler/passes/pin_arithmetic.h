#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Takes every choice that OpenCL leaves open in floating-point code, and leaves operations with one possible
/// result: what is fused, what is estimated, which zero `fmin` picks, what a conversion out of range gives.
/// This comes before any fact about a launch is known, and LLVM gets no fast-math flag, so the bits of a
/// result cannot depend on what is later folded, hoisted or vectorised.
void pin_arithmetic(SourceKernel& stage, const ProgramContext& context);
void pin_arithmetic(llvm::Function& function, const ProgramContext& context);

}  // namespace kl::cpu
