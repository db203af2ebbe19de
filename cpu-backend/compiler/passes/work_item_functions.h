#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// A step of `bind_launch`: expresses the calls that give ids and sizes through parameters and constants, and
/// makes a stop of each `barrier`.
void lower_work_item_functions(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
