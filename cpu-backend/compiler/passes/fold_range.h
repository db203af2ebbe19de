#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Where a free kernel divides its one global id by a constant, as for a row and a column, makes the range
/// two dimensional with rows of that length. The quotient is then the same in all lanes, and the remainder
/// steps. Sets `WorkItem::row_length`, to which the facts and the launches must then be folded too.
void fold_range(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
