#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Makes one work-item of each work-group; see `TileRule::is_joined`. What differs between its members is
/// repeated for each, the barriers go, and local memory becomes private, so that it can become registers.
///
/// False if that cannot be done, as when only some members may reach a barrier. `stage` is then of no use.
bool join_groups(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
