#pragma once

#include <optional>
#include <vector>

#include "core/run/launch/worker_cell.h"

namespace kl {

/// One cell for each variant and set of values, whichever devices the experiment is for. With `all_flags`,
/// also for each flag set that changes the source's meaning.
std::vector<Cell> distinct_launches(const Session& session, const Experiment& experiment, bool all_flags);

/// The first launch of each variant; a `skipped` one if the built-in driver can run none of its own.
std::vector<Cell> first_launches(const Session& session, const Experiment& experiment);

/// Runs the experiment's preparing steps. Returns the failed cell if no device can.
std::optional<Cell> prepare_anywhere(const Session& session, ProblemData& data);

}  // namespace kl
