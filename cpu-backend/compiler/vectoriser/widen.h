#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// Emits the wide form of an instruction that is neither a phi nor a terminator, for the lanes of `mask`.
void widen(WideBuilder& b, llvm::Instruction& instruction, const Mask& mask);

}  // namespace kl::cpu
