#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// In scalar code, a loop that carries the result of a select waits for its condition, and a branch does not.
/// But a branch is slow when it is mispredicted, which only a launch can tell. Under the tactic `predicted`
/// such selects become branches; otherwise they are a doubt.
void predict_selects(Regions& stage, const LaunchContext& context);

}  // namespace kl::cpu
