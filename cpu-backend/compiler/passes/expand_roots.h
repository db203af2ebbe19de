#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Computes each inverse root from the processor's estimate and one Newton step, which is several times
/// quicker than a root and a division.
void expand_inverse_roots(Entry& stage, const LaunchContext& context);

}  // namespace kl::cpu
