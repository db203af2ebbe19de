#pragma once

#include <string>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/model/profile.h"

/// The words for what watched runs found.
namespace kl {

/// "a data race on tile at k.cl:12".
std::string name_finding(const Finding& finding);

/// A line for each: "k.cl:12:5: Data race on...".
std::string list_findings(const std::vector<Finding>& findings);

/// A finding on its own line, and as a note on its other one.
std::vector<Diagnostic> diagnostics_of(const Finding& finding);

/// How much of one cell Run watched, as a clause.
std::string describe_inspection(const Cell& cell);

/// A sentence on how much of an experiment Run checked for faults. Empty if it checked nothing.
std::string describe_checking(const Analysis& analysis, const Cells& cells);

}  // namespace kl
