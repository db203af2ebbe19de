#pragma once

#include <string>
#include <vector>

#include <optional>
#include "core/guide/space.h"
#include "core/model/experiment.h"

/// Which combinations of parameter values an experiment asks for. These throw Error past the limits.
namespace kl {

/// Goes through the values of some parameters, one parameter at a time, and tests each constraint as soon as
/// its names have values. One that names a parameter outside the sweep is not tested.
class Sweep {
public:
  /// `names` are of problem parameters, or of tuning parameters with the `problem` fixed. `constraints` are
  /// besides the experiment's. All but `names` and `problem` must outlive it.
  Sweep(const Experiment& experiment, Values problem, const std::vector<std::string>& names,
        const std::vector<Expression>& constraints);

  /// Whether the constraints that need none of the parameters hold.
  bool is_possible() const { return holds(0); }
  /// Gives the parameter at `position` one of its values, once the earlier ones have theirs. False if that
  /// breaks a constraint or repeats an earlier value of its list.
  bool choose(std::size_t position, std::uint32_t index);
  /// The first `count` parameters, as last chosen.
  Values chosen(std::size_t count) const;
  Exact value(std::size_t position) const { return scope_[first_ + position].second; }

  /// Every combination, in the file's order; nothing if they are more than `most`, or too hard to find.
  std::optional<std::vector<Values>> list(std::size_t most);
  /// The first of those or, if that is too hard to find, any.
  std::optional<Values> first();

private:
  struct Swept {
    const Parameter* parameter = nullptr;
    /// By index, with nothing for a repeat. Empty when the values depend on other swept parameters.
    std::vector<std::optional<Exact>> constants;
  };

  bool holds(std::size_t depth) const;
  Exact finite_value(const Expression& expression) const;
  void place(const Expression& constraint);
  guide::Space space();
  Values values_at(const guide::Point& point);

  Values scope_;
  std::size_t first_;  ///< Where in `scope_` the swept parameters start.
  std::vector<Swept> swept_;
  std::vector<std::vector<const Expression*>> tests_;  ///< By how many parameters they need.
};

/// The problems that meet the constraints, in the file's order.
std::vector<Values> problem_values(const Experiment& experiment);

/// The tuning parameters that a variant or baseline depends on.
std::vector<std::string> tuning_used(const Experiment& experiment, const Variant& variant);
std::vector<std::string> tuning_used(const Experiment& experiment, const Baseline& baseline);

/// Those that decide whether a variant's launches fit a device.
std::vector<std::string> tuning_of_launches(const Experiment& experiment, const Variant& variant);

/// Whether some problem has too many tuning values to try them all.
bool is_too_large_to_sweep(const Experiment& experiment);

/// The values of the `used` parameters that meet the experiment's constraints and `constraints`.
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
[[noreturn]] void refuse_constraints(const Experiment& experiment);

}  // namespace kl
