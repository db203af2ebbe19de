#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Splits vector values, and the copying and filling of memory, into operations on scalars. The vectoriser
/// can then widen each component across work-items, and SROA can dissolve more of the private arrays.
/// A kernel that is already written in vectors as wide as the registers is left as it is.
void scalarise(WorkItem& stage, const LaunchContext& context);

/// The part of that which turns copying and filling a constant length into loads and stores.
void expand_block_operations(llvm::Function& function);

}  // namespace kl::cpu
