#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Sends calls on unlikely paths through wrappers that save the vector registers themselves. The likely path
/// would otherwise keep its values in memory, in case the call is made.
void shield_rare_calls(Entry& stage, const LaunchContext& context);

}  // namespace kl::cpu
