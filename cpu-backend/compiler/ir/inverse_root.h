#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kl::cpu {

/// An estimate of `1 / sqrt(x)`, of a float or a vector of them. Until `expand_inverse_roots` it is a call,
/// which LLVM can move and vectorise, but cannot fold to the exact value.
llvm::Value* create_inverse_root(llvm::IRBuilderBase& b, llvm::Value* x);

bool is_inverse_root(const llvm::Value& value);

}  // namespace kl::cpu
