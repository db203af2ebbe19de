#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Tells the code generator how to lay out the regions that have no lanes: their loops, switches and selects.
/// Notes the doubts that a contest could settle.
void tune_scalar_code(Regions& stage, const LaunchContext& context);

}  // namespace kl::cpu
