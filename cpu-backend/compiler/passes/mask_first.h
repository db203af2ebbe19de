#pragma once

#include <llvm/IR/Function.h>

namespace kl::cpu {

/// LLVM spells `i / 64 * 16` as a shift that keeps some of the lanes' own bits, and a mask that drops them.
/// With the mask first, every value on the way is uniform.
void mask_before_shifting(llvm::Function& function);

}  // namespace kl::cpu
