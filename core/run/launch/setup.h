#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/run/launch/trial.h"

/// What comes before a problem's cells: its prepared inputs and its reference outputs.
namespace kl {

/// Runs the experiment's preparing steps on the first of the devices that can, and makes what they leave the
/// inputs. Returns the last device's failed cell if none can.
std::optional<Cell> prepare_inputs(const Session& session, ProblemData& data,
                                   const std::vector<const Route*>& devices);

/// The reference baseline after a launch, built by the first compiler that succeeds; else its last failure.
/// Null when the experiment has no baseline.
std::unique_ptr<Trial> launch_reference(const Session& session, ProblemData& data);

}  // namespace kl
