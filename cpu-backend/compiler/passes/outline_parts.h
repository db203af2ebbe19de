#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Moves parts of a large function into functions of their own, so that several threads can generate its
/// code. A part must run long enough, or seldom enough, for its call not to matter.
void outline_parts(Entry& stage, const LaunchContext& context);

}  // namespace kl::cpu
