#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Puts a plain read before each relaxed atomic minimum, maximum, `and` or `or` in global memory, and skips
/// the atomic if it would change nothing. Most do not, and each would take its cache line from the other
/// cores.
void spare_idle_atomics(TiledItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
