#pragma once

#include <llvm/IR/Function.h>

#include "cpu-backend/compiler/ir/context.h"

namespace kl::cpu {

/// Turns the local variables and arguments of a work-item that is a whole group into private arrays. False if
/// a size is unknown, an access is `volatile`, or a pointer goes where it cannot be followed.
bool privatise_local_memory(llvm::Function& item, const LaunchContext& context);

/// Only one thread ever touches a group's local memory, or a tally.
void drop_local_atomicity(llvm::Function& function);

}  // namespace kl::cpu
