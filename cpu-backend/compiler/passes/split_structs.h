#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Cuts a private variable wherever no access can reach across. One variable index keeps LLVM from touching
/// a whole struct, such as a hash's state beside its buffer; apart, its other fields become registers.
void split_private_structs(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
