#pragma once

#include "core/model/findings.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// Lab::check, once the fleet is connected.
std::vector<CheckResult> check_experiment(const Session& session, const Experiment& experiment,
                                          const Cell* only);

}  // namespace kl
