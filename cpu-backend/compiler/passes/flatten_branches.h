#pragma once

#include <llvm/IR/Function.h>

#include "cpu-backend/compiler/target/optimiser.h"

namespace kl::cpu {

/// Whether a loop of `region` has a branch that `flatten_branches` would remove.
bool has_short_arms(llvm::Function& region);

/// Runs the short arms of the branches in a scalar region's loops whatever their conditions, so that fewer
/// are left to mispredict. The accesses of an arm that is not due go to the margin of scratch memory.
void flatten_branches(llvm::Function& region, Optimiser& optimiser);

}  // namespace kl::cpu
