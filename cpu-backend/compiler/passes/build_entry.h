#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Makes the entry: for each tile it runs the regions, each for all the work-items
/// that are due there, until none is left. It is then the module's only function body.
Entry build_entry(Regions stage, const LaunchContext& context);

}  // namespace kl::cpu
