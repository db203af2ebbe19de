#pragma once

#include "core/model/results.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// Which measurements of the earlier results a run does not hold.
enum class Loss {
  none,
  until_complete,  ///< The run measures them again.
  for_good
};

/// Puts the cells of `old` that still hold into `results`, a copy of the plan: in their places, or after the
/// last when they are not in the plan.
Loss resume(const Session& session, const Results& planned, const Results& old, Results& results);

}  // namespace kl
