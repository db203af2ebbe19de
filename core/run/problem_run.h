#pragma once

#include <vector>

#include "core/run/launch/worker_cell.h"
#include "core/run/ledger.h"

namespace kl {

/// Takes the cells of one problem, which share their inputs and their reference, to their end. Throws
/// Cancelled.
void run_problem(const Session& session, const RunOptions& options, Ledger& ledger,
                 const Experiment& experiment, const std::vector<std::size_t>& cells);

}  // namespace kl
