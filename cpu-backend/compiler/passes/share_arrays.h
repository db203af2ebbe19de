#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Interleaves by lane the private arrays that subroutines reach by reference, and those subroutines' own.
///
/// Each array gets a fixed number for its address, the same in all work-items, so pointers can go anywhere
/// and stay uniform. Only an access turns that number into the place of the work-item's own copy of the word.
/// Nothing changes if such a pointer is used in any other way, and those subroutines then have no wide form.
void interleave_shared_arrays(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
