#pragma once

#include <vector>

#include "core/run/ledger.h"

namespace kl {

/// Watches the launches of one problem's finished cells, within the experiment's budget, and gives each cell
/// what was found. It profiles the fastest of each variant, where there is a ratio to explain or work to
/// count.
void inspect_problem(const Session& session, Ledger& ledger, ProblemData& data,
                     const std::vector<std::size_t>& cells);

}  // namespace kl
