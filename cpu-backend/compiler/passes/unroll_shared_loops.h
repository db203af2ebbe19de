// Loops that a work-group runs together.
#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Unrolls loops in which a group shares out a few elements for each work-item, as
/// `for (i = lid; i < 256; i += 64)` does. All rounds but the last then need no mask.
void unroll_group_strides(WorkItem& stage, const LaunchContext& context);

/// Unrolls loops round barriers whose counters mask, shift or scale the work-items' ids, as in an FFT, a scan
/// or a sorting network. The addresses of each *phase* then lie in a known pattern. Long ones are left to a
/// contest.
void unroll_phases(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
