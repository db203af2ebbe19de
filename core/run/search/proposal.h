#pragma once

#include "core/experiment/overrides.h"
#include "core/model/proposal.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// Lab::propose_tuning, once the fleet is connected. docs/tuning.md gives the rules.
Proposal propose_tuning(const Session& session, Experiment experiment, const Overrides& overrides);

}  // namespace kl
