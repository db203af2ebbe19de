#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Makes a scalar store of each masked store whose mask is a constant with one lane on. LLVM 22 does that
/// too, but where the value was truncated just before, it stores the whole untruncated element.
void narrow_single_lane_stores(Entry& stage, const LaunchContext& context);

}  // namespace kl::cpu
