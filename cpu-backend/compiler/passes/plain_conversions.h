#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// `pin_arithmetic` spells out what a float becomes that no `int` holds. That is what the processor gives
/// anyway, so its instruction takes the place of the test.
void use_plain_conversions(Entry& stage, const LaunchContext& context);

}  // namespace kl::cpu
