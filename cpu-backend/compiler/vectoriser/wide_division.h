#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// An integer quotient or remainder in each lane. No processor divides vectors of integers, but doubles hold
/// every 32-bit quotient exactly.
llvm::Value* emit_wide_division(WideBuilder& b, llvm::BinaryOperator& division, const Row& row);

}  // namespace kl::cpu
