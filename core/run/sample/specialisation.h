#pragma once

#include "core/run/launch/trial.h"

namespace kl {

/// How many times as long a cell of the built-in device takes when its sizes and arguments are not treated as
/// constants. The two are sampled side by side. 0 if either fails.
double gain_from_specialising(const Session& session, const Route& route, ProblemData& data, const Cell& cell,
                              double budget_seconds);

}  // namespace kl
