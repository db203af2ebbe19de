#pragma once

#include "core/model/watch.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// Runs the cell's steps in the built-in driver's watched run, whatever the cell's device. An access out of
/// bounds is reported and not made: a read gives 0. Throws only Cancelled, and Error for bad data.
Watched watch_cell(const Session& session, ProblemData& data, const Cell& cell, const WatchRequest& request);

/// Those of a flag set's options that change what the source means, and that every compiler has.
std::string portable_flags(const std::string& flags);

}  // namespace kl
