#include "core/plan/sweep.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/experiment/expression.h"
#include "core/support/limits.h"
#include "core/support/names.h"

namespace kl {
namespace {

using Names = std::set<std::string>;

void collect(const Expression& expression, Names& names) {
  for (std::string& name : names_in(expression)) names.insert(std::move(name));
}
void collect(const NamedExpression& define, Names& names) {
  collect(define.value, names);
}
void collect(const Argument& argument, Names& names);
void collect(const Step& step, Names& names);

template <class Item>
void collect(const std::vector<Item>& items, Names& names) {
  for (const Item& item : items) collect(item, names);
}

void collect(const Argument& argument, Names& names) {
  collect(argument.values, names);
  collect(argument.byte_offset, names);
}

void collect(const Step& step, Names& names) {
  for (const auto* extents : {&step.global, &step.local, &step.offset}) collect(*extents, names);
  collect(step.args, names);
  collect(step.repeat, names);
  collect(step.steps, names);
}

std::vector<std::string> tuning_among(const Experiment& experiment, Names names) {
  std::vector<std::string> used;
  // Backwards, since a parameter can depend on earlier ones.
  for (const Parameter& parameter : std::views::reverse(experiment.tuning)) {
    if (!names.contains(parameter.name)) continue;
    collect(parameter.values, names);
    used.insert(used.begin(), parameter.name);
  }
  return used;
}

class Sweep {
public:
  Sweep(const Experiment& experiment, Values fixed, std::vector<const Parameter*> parameters,
        const std::vector<Expression>& more)
      : experiment_(experiment),
        values_(std::move(fixed)),
        first_(std::ssize(values_)),
        parameters_(std::move(parameters)),
        tests_(parameters_.size() + 1) {
    double combinations = 1;
    for (const Parameter* parameter : parameters_)
      combinations *= static_cast<double>(parameter->values.size());
    if (combinations > limits::combinations) {
      throw Error(
          {experiment.path.string()}, "",
          "the parameters have more combinations than the limit of " + std::to_string(limits::combinations));
    }
    for (const auto* constraints : {&experiment.constraints, &more}) {
      for (const Expression& constraint : *constraints) place(constraint);
    }
  }

  std::vector<Values> run() {
    descend(0);
    return std::move(found_);
  }

private:
  /// A constraint is tested as soon as its names have values, and not at all if one of them is not swept.
  void place(const Expression& constraint) {
    std::size_t depth = 0;
    for (const std::string& name : names_in(constraint)) {
      const auto parameter = std::ranges::find(parameters_, name, &Parameter::name);
      if (parameter == parameters_.end() && !find_value(values_, name)) return;
      if (parameter != parameters_.end())
        depth = std::max<std::size_t>(depth, parameter - parameters_.begin() + 1);
    }
    tests_[depth].push_back(&constraint);
  }

  void descend(std::size_t depth) {
    const auto fails = [&](const Expression* test) { return evaluate(*test, values_) == 0; };
    if (std::ranges::any_of(tests_[depth], fails)) return;
    if (depth == parameters_.size()) {
      if (found_.size() == limits::cells) refuse_cell_count(experiment_.name);
      found_.emplace_back(values_.begin() + first_, values_.end());
      return;
    }
    std::set<Exact> seen;
    for (const Expression& expression : parameters_[depth]->values) {
      const Exact value = evaluate(expression, values_);
      if (!std::isfinite(value))
        throw Error(expression.location, expression.key, "'" + expression.text + "' is not a finite number");
      if (!seen.insert(value).second) continue;
      values_.emplace_back(parameters_[depth]->name, value);
      descend(depth + 1);
      values_.pop_back();
    }
  }

  const Experiment& experiment_;
  Values values_;
  std::ptrdiff_t first_;
  std::vector<const Parameter*> parameters_;
  std::vector<std::vector<const Expression*>> tests_;
  std::vector<Values> found_;
};

std::vector<NamedExpression> merged(std::vector<NamedExpression> shared,
                                    const std::vector<NamedExpression>& own) {
  std::erase_if(shared,
                [&](const NamedExpression& define) { return find_named(own, define.name) != nullptr; });
  shared.insert(shared.end(), own.begin(), own.end());
  return shared;
}

}  // namespace

void refuse_cell_count(const std::string& what) {
  throw Error(what + " has more cells than the limit of " + std::to_string(limits::cells) +
              "; sweep fewer values, flag sets or devices");
}

Experiment for_problem(Experiment experiment, const Values& problem) {
  for (Buffer& buffer : experiment.buffers) {
    if (buffer.expected && !buffer.expected->when.empty() && evaluate(buffer.expected->when, problem) == 0)
      buffer.expected.reset();
  }
  return experiment;
}

std::vector<Values> problem_values(const Experiment& experiment) {
  std::vector<const Parameter*> parameters;
  parameters.reserve(experiment.problem.size());
  for (const Parameter& parameter : experiment.problem) parameters.push_back(&parameter);
  return Sweep(experiment, {}, parameters, {}).run();
}

std::vector<std::string> tuning_used(const Experiment& experiment, const Variant& variant) {
  Names names;
  collect(variant.steps, names);
  collect(defines_of(experiment, variant), names);
  return tuning_among(experiment, std::move(names));
}

std::vector<std::string> tuning_used(const Experiment& experiment, const Baseline& baseline) {
  Names names;
  collect(baseline.args, names);
  collect(baseline.defines, names);
  collect(baseline.chunk, names);
  return tuning_among(experiment, std::move(names));
}

std::vector<Values> tuning_values(const Experiment& experiment, const Values& problem,
                                  const std::vector<std::string>& used,
                                  const std::vector<Expression>& constraints) {
  std::vector<const Parameter*> parameters;
  parameters.reserve(used.size());
  for (const std::string& name : used) parameters.push_back(find_named(experiment.tuning, name));
  return Sweep(experiment, problem, parameters, constraints).run();
}

Values full_scope(const Experiment& experiment, const Values& problem, const Values& tuning) {
  Values values = problem;
  for (const Parameter& parameter : experiment.tuning) {
    const std::optional<Exact> chosen = find_exact(tuning, parameter.name);
    values.emplace_back(parameter.name, chosen ? *chosen : evaluate(parameter.values.front(), values));
  }
  return values;
}

std::vector<NamedExpression> defines_of(const Experiment& experiment, const Variant& variant) {
  return merged(experiment.defines, variant.defines);
}

std::vector<NamedExpression> defines_of(const Experiment& experiment, const Baseline& baseline) {
  std::vector<NamedExpression> shared = experiment.defines;
  std::erase_if(shared, [&](const NamedExpression& define) {
    Names names;
    collect(define, names);
    return !tuning_among(experiment, std::move(names)).empty();
  });
  return merged(std::move(shared), baseline.defines);
}

}  // namespace kl
