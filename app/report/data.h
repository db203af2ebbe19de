#pragma once

#include <string>

#include "core/analysis/changes.h"

/// The reports for programs. docs/reports.md gives the columns, and resources/schemas/ the JSON.
namespace kl::report {

/// One row for each cell and one column for each parameter.
std::string to_csv(const Analysis& analysis);
std::string to_csv(const Analysis& before, const Analysis& after, const Changes& changes);

/// A results file with one more member, `analysis`.
std::string to_json(const Analysis& analysis);
std::string to_json(const Analysis& before, const Analysis& after, const Changes& changes);

}  // namespace kl::report
