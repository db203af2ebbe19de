#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Moves local variables and the private arrays that are left into scratch memory. Where an array is only
/// loaded from and stored to, work-items' copies are interleaved, so that neighbours with the
/// same index touch neighbouring memory. So is the local memory of the groups in a bundle.
void place_memory(TiledItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
