#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// The kernel, what it calls and the built-ins that they use, as IR for the target.
SourceKernel load_kernel(const ProgramContext& context);

}  // namespace kl::cpu
