#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Turns a pointer that a loop steps into its starting value plus an offset that the loop steps. The offset
/// is usually the same for all work-items, and the start keeps its shape across stops.
void index_stepped_pointers(WorkItem& stage, const LaunchContext& context);

/// Turns choices among addresses in one array, as of a tree's next node, into choices among offsets. Those
/// take half the registers in lanes, and a private array that is reached by them can be interleaved.
void index_chosen_pointers(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
