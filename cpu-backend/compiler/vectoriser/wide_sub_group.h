#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// Emits a `SubGroupOperation` for a vector that is one sub-group, and gives its form. `mask` is null when
/// all lanes are on. The order in which values are combined depends on nothing but the sub-group's size.
llvm::Value* widen_sub_group_call(WideBuilder& b, llvm::Instruction& call, llvm::Value* mask);

}  // namespace kl::cpu
