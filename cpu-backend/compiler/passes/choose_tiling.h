#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Decides whether the kernel can observe its work-groups, reading `group * size + local id` as the global
/// id that it is. If it can, global ids are expressed through group and local ids.
void find_groups(WorkItem& stage, const LaunchContext& context);

/// Chooses the axis along which lanes lie and, for a kernel that cannot observe its groups, the tile's
/// bounds.
TiledItem choose_tiling(WorkItem item, const LaunchContext& context);

}  // namespace kl::cpu
