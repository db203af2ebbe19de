#pragma once

#include "core/run/lab.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// Lab::run, once the fleet is connected.
Results run_experiments(const Session& session, const std::vector<Experiment>& experiments,
                        const RunOptions& options, const RunObserver& observer);

}  // namespace kl
