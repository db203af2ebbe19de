#pragma once

#include <functional>

#include "core/model/findings.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// Says what is being done, and how many of how many launches are finished.
using Announce = std::function<void(const std::string& activity, std::size_t finished, std::size_t total)>;

/// The cell's faults, with their messages, less the races that its variant intends.
Watched check_cell(const Session& session, ProblemData& data, const Cell& cell, double seconds);

/// Lab::check, once the fleet is connected.
std::vector<CheckResult> check_experiment(const Session& session, const Experiment& experiment,
                                          const Cell* only, double seconds, const Announce& announce);

/// Lab::trace, once the fleet is connected.
Trace trace_experiment(const Session& session, const Experiment& experiment, const Cell* only,
                       const TraceRequest& request, double seconds);

}  // namespace kl
