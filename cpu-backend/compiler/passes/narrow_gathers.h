#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Spells each gather's and scatter's addresses as a scalar plus signed words, right beside it. LLVM's
/// optimiser turns them into other forms, for which its code generator takes 64-bit indices and twice the
/// instructions.
void narrow_gather_indices(Entry& stage, const LaunchContext& context);

}  // namespace kl::cpu
