#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Leaves the kernel as the module's only function body, since barriers and ids must be seen where they act.
/// Drops `restrict` and type-based alias facts, which are untrue across barriers and in much GPU code.
void inline_calls(SourceKernel& stage, const ProgramContext& context);

}  // namespace kl::cpu
