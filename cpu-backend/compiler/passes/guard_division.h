#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Makes integer division total: OpenCL leaves the result of dividing by zero, or the least integer by -1,
/// unspecified, but it must neither trap nor let LLVM assume that it does not happen.
void guard_division(WorkItem& stage, const LaunchContext& context);
void guard_division(llvm::Function& function);

}  // namespace kl::cpu
