#pragma once

#include "core/run/guess/guess.h"
#include "core/run/launch/worker_cell.h"

/// Makes a repaired guess fair to all the values of its tuned macros.
namespace kl {

/// Makes room for the largest values too, since a repair tries only the first.
void fit_largest_tuning(const Session& session, Guess& guess);

/// Where each work-item takes several of the elements that a bound counts, leaves out the work-items beyond
/// it, if the outputs stay the same. They would make the kernel look slower than one that takes a single
/// element.
void drop_idle_items(const Session& session, Guess& guess);

}  // namespace kl
