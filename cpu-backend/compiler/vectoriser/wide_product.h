#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// The wide form of an `instruction` that takes one half of a product of twice its size, as `mul_hi` does.
/// Null, with nothing emitted, for any other.
llvm::Value* widen_half_of_product(WideBuilder& b, llvm::Instruction& instruction, unsigned row);

}  // namespace kl::cpu
