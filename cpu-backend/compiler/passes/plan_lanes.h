#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Chooses how many work-items each region runs at once, says so in a remark, and readies the region for the
/// vectoriser. A region stays scalar where vectors would be wrong or slower.
void plan_lanes(Regions& stage, const LaunchContext& context);

}  // namespace kl::cpu
