// The steps that consist of LLVM's own passes. None threads jumps or unswitches loops before the regions are
// cut, since work-items must agree on which barrier they are at.
#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Folds what follows from the launch's facts, and leaves the rest as it was written.
void fold_constants(WorkItem& stage, const LaunchContext& context);

/// Turns the private arrays that have only constant indices into values.
void promote_arrays(WorkItem& stage, const LaunchContext& context);

/// Puts loops into the form in which their trip counts can be seen.
void simplify(WorkItem& stage, const LaunchContext& context);

/// Removes redundant work from one work-item.
void optimise_item(WorkItem& stage, const LaunchContext& context);

/// Promotes the vectoriser's variables, and hoists what work-items share out of the loops over them.
void optimise_entry(Entry& stage, const LaunchContext& context);

}  // namespace kl::cpu
