#pragma once

#include "core/experiment/overrides.h"
#include "core/model/source_reading.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// Finds what a bare source needs in order to build: values for its macros, a folder for its headers, a
/// version of the language. The overrides that set macros are applied and removed. Where the built-in driver
/// cannot build it, `others` are tried in turn. Runs no kernel.
SourceReading read_source(const Session& session, Experiment source, Overrides& overrides,
                          const std::vector<Device>& others);

}  // namespace kl
