#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Readies each subroutine for the vectoriser, and gives it its summary. Nothing changes one after this.
void summarise_subroutines(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
