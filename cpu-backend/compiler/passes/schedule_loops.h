#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Makes work-items take turns, a few iterations each, in loops that walk down columns of memory. The
/// tile then reads whole rows at a time, which the caches and prefetchers are built for.
void schedule_loops(TiledItem& stage, const LaunchContext& context);

/// Puts a yield after each loop that has barriers and is followed by more than a little work. That work then
/// gets a region of its own, and the loop's regions are planned for what they do every time.
void separate_loop_tails(TiledItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
