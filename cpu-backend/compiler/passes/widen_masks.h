#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Where masks live in vector registers, keeps them as words from the comparison to the use. LLVM would
/// pack a vector of `i1` into bytes at the end of each block, and unpack it in the next.
void widen_masks(Entry& stage, const LaunchContext& context);

}  // namespace kl::cpu
