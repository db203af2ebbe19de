#pragma once

#include "core/model/findings.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// Lab::build, once the fleet is connected. With `until_built` it stops at the first success.
std::vector<BuildResult> build_experiment(const Session& session, const Experiment& experiment,
                                          const std::vector<Device>& devices, bool until_built = false);

/// Lab::generate_code, once the fleet is connected.
Build list_code(const Session& session, const Experiment& experiment);

}  // namespace kl
