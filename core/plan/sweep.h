#pragma once

#include <string>
#include <vector>

#include "core/model/experiment.h"

/// Which combinations of parameter values an experiment asks for. These throw Error past the limits.
namespace kl {

/// The problems that meet the constraints, in the file's order.
std::vector<Values> problem_values(const Experiment& experiment);

/// The tuning parameters that a variant or baseline depends on.
std::vector<std::string> tuning_used(const Experiment& experiment, const Variant& variant);
std::vector<std::string> tuning_used(const Experiment& experiment, const Baseline& baseline);

/// The values of those parameters that meet the experiment's constraints and `constraints`.
std::vector<Values> tuning_values(const Experiment& experiment, const Values& problem,
                                  const std::vector<std::string>& used,
                                  const std::vector<Expression>& constraints);

/// Every parameter's value. A tuning parameter that `tuning` lacks has its first.
Values full_scope(const Experiment& experiment, const Values& problem, const Values& tuning);

/// The macros of a variant or baseline: the experiment's, then its own. A baseline gets none that is tuned
/// for kernels.
std::vector<NamedExpression> defines_of(const Experiment& experiment, const Variant& variant);
std::vector<NamedExpression> defines_of(const Experiment& experiment, const Baseline& baseline);

/// Without the expected contents that hold only for other problems.
Experiment for_problem(Experiment experiment, const Values& problem);

[[noreturn]] void refuse_cell_count(const std::string& what);

}  // namespace kl
