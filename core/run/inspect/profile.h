#pragma once

#include "core/model/profile.h"
#include "core/run/inspect/check.h"
#include "core/run/inspect/registers.h"

namespace kl {

struct Profiling {
  const Gpu& gpu;
  double seconds = 0;  ///< Of watching, for each launch.
  bool finds_registers = false;
  bool samples_cpu = false;
  mutable DriverLogs logs;
};

Profile profile_cell(const Session& session, ProblemData& data, const Cell& cell, const Profiling& profiling);

/// Lab::profile, once the fleet is connected.
std::vector<Profile> profile_experiment(const Session& session, const Experiment& experiment,
                                        const Cell* only, const Profiling& profiling,
                                        const Announce& announce);

}  // namespace kl
