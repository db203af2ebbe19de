#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// OpenCL C 1.2 has no atomic addition of floats, so programs write a loop: read, add, compare and exchange,
/// and retry. Each such loop becomes the one atomic that it stands for, which can then be merged or tallied.
/// A loop that may give up early, as for a maximum, stays, and is marked as waiting for nobody.
void recognise_float_atomics(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
