#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Tells LLVM which accesses cannot meet: those of buffers that do not overlap, and of different local and
/// private arrays.
void separate_memory(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
