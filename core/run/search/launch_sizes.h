#pragma once

#include "core/run/launch/worker_cell.h"
#include "core/run/search/knobs.h"

namespace kl {

/// Finds by launches on the built-in driver which sizes must follow a proposed parameter for the answer to
/// stay, as the global size must shrink when each work-item does more, and writes their formulas. The
/// parameters that are the user's `own` are left alone.
void fit_launch_sizes(const Session& session, Proposal& proposal, const std::vector<Knob>& knobs,
                      const std::vector<std::string>& own);

}  // namespace kl
