#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Puts `prefetch_hint` on the dense accesses to long buffers that the processor follows badly by itself:
/// those of a work-group, which come in bursts and touch a short piece of many rows, and those that are many
/// or far between.
void mark_fetches(TiledItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
