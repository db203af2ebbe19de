#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Cuts the work-item's function into regions at its barriers and yields. A value that is needed past a stop
/// is computed again if it follows from the ids, kept once along each axis on which it is regular, and
/// otherwise kept for every work-item in an array of its own.
Regions split_regions(TiledItem stage, const LaunchContext& context);

}  // namespace kl::cpu
