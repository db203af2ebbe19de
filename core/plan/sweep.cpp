#include "core/plan/sweep.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include <span>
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

void collect_sizes(const std::vector<Step>& steps, Names& names) {
  for (const Step& step : steps) {
    for (const auto* extents : {&step.global, &step.local, &step.offset}) collect(*extents, names);
    for (const Argument& argument : step.args) {
      if (argument.kind == Argument::Kind::local) collect(argument, names);
    }
    collect(step.repeat, names);
    collect_sizes(step.steps, names);
  }
}

double combinations_of(const std::vector<Parameter>& parameters, const std::vector<std::string>& names) {
  double product = 1;
  for (const std::string& name : names)
    product *= static_cast<double>(find_named(parameters, name)->values.size());
  return product;
}

/// Over all the variants, or all the baselines.
template <class Recipe>
bool has_too_many_tunings(const Experiment& experiment, const std::vector<Recipe>& recipes) {
  // At a second for each, this is some hours on each device.
  constexpr std::size_t most_swept = 10'000;
  double combinations = 0;
  for (const Recipe& recipe : recipes)
    combinations += combinations_of(experiment.tuning, tuning_used(experiment, recipe));
  if (combinations <= most_swept) return false;
  for (const Values& problem : problem_values(experiment)) {
    std::size_t room = most_swept;
    for (const Recipe& recipe : recipes) {
      const auto tunings =
          Sweep(experiment, problem, tuning_used(experiment, recipe), recipe.constraints).list(room);
      if (!tunings) return true;
      room -= tunings->size();
    }
  }
  return false;
}

std::vector<Values> list_within_limit(const Experiment& experiment, Sweep sweep) {
  std::optional<std::vector<Values>> all = sweep.list(limits::cells);
  if (!all) refuse_cell_count(experiment.name);
  return std::move(*all);
}

std::vector<NamedExpression> merged(std::vector<NamedExpression> shared,
                                    const std::vector<NamedExpression>& own) {
  std::erase_if(shared,
                [&](const NamedExpression& define) { return find_named(own, define.name) != nullptr; });
  shared.insert(shared.end(), own.begin(), own.end());
  return shared;
}

}  // namespace

Sweep::Sweep(const Experiment& experiment, Values problem, const std::vector<std::string>& names,
             const std::vector<Expression>& constraints)
    : scope_(std::move(problem)), first_(scope_.size()), tests_(names.size() + 1) {
  for (const std::string& name : names) {
    const Parameter* tuned = find_named(experiment.tuning, name);
    Swept& swept =
        swept_.emplace_back(Swept{tuned != nullptr ? tuned : find_named(experiment.problem, name)});
    Names needed;
    collect(swept.parameter->values, needed);
    if (std::ranges::any_of(names, [&](const std::string& other) { return needed.contains(other); }))
      continue;
    std::set<Exact> seen;
    for (const Expression& expression : swept.parameter->values) {
      const Exact value = finite_value(expression);
      swept.constants.push_back(seen.insert(value).second ? std::optional(value) : std::nullopt);
    }
  }
  for (const std::string& name : names) scope_.emplace_back(name, 0);
  for (const auto* list : {&experiment.constraints, &constraints}) {
    for (const Expression& constraint : *list) place(constraint);
  }
}

void Sweep::place(const Expression& constraint) {
  std::size_t depth = 0;
  for (const std::string& name : names_in(constraint)) {
    const std::size_t position = std::ranges::find(scope_, name, &Values::value_type::first) - scope_.begin();
    if (position == scope_.size()) return;
    if (position >= first_) depth = std::max(depth, position - first_ + 1);
  }
  tests_[depth].push_back(&constraint);
}

bool Sweep::holds(std::size_t depth) const {
  return std::ranges::none_of(tests_[depth],
                              [&](const Expression* test) { return evaluate(*test, scope_) == 0; });
}

Exact Sweep::finite_value(const Expression& expression) const {
  const Exact value = evaluate(expression, scope_);
  if (!std::isfinite(value))
    throw Error(expression.location, expression.key, "'" + expression.text + "' is not a finite number");
  return value;
}

bool Sweep::choose(std::size_t position, std::uint32_t index) {
  const Swept& swept = swept_[position];
  const std::vector<Expression>& expressions = swept.parameter->values;
  const std::optional<Exact> value =
      swept.constants.empty() ? finite_value(expressions[index]) : swept.constants[index];
  if (!value) return false;
  for (std::uint32_t earlier = 0; swept.constants.empty() && earlier < index; ++earlier) {
    if (finite_value(expressions[earlier]) == *value) return false;
  }
  scope_[first_ + position].second = *value;
  return holds(position + 1);
}

Values Sweep::chosen(std::size_t count) const {
  const auto values = std::span(scope_).subspan(first_, count);
  return {values.begin(), values.end()};
}

guide::Space Sweep::space() {
  std::vector<guide::Axis> axes;
  axes.reserve(swept_.size());
  for (const Swept& swept : swept_) axes.push_back({std::vector<double>(swept.parameter->values.size())});
  return {std::move(axes), [this](const guide::Point& point, std::size_t depth) {
            return depth == 0 ? is_possible() : choose(depth - 1, point[depth - 1]);
          }};
}

Values Sweep::values_at(const guide::Point& point) {
  for (std::size_t position = 0; position < point.size(); ++position) choose(position, point[position]);
  return chosen(point.size());
}

std::optional<std::vector<Values>> Sweep::list(std::size_t most) {
  const std::optional<std::vector<guide::Point>> points = space().list(most);
  if (!points) return std::nullopt;
  std::vector<Values> all;
  all.reserve(points->size());
  for (const guide::Point& point : *points) all.push_back(values_at(point));
  return all;
}

std::optional<Values> Sweep::first() {
  const std::optional<guide::Point> point = space().first();
  return point ? std::optional(values_at(*point)) : std::nullopt;
}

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

void refuse_constraints(const Experiment& experiment) {
  throw Error({experiment.path.string()}, "constraints",
              "no combination of the parameters' values meets the constraints");
}

std::vector<Values> problem_values(const Experiment& experiment) {
  const std::vector<std::string> names = names_of(experiment.problem);
  if (combinations_of(experiment.problem, names) > limits::combinations) {
    throw Error(
        {experiment.path.string()}, "problem",
        "the parameters have more combinations than the limit of " + std::to_string(limits::combinations));
  }
  return list_within_limit(experiment, Sweep(experiment, {}, names, {}));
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

std::vector<std::string> tuning_of_launches(const Experiment& experiment, const Variant& variant) {
  Names names;
  collect_sizes(variant.steps, names);
  return tuning_among(experiment, std::move(names));
}

bool is_too_large_to_sweep(const Experiment& experiment) {
  return has_too_many_tunings(experiment, experiment.variants) ||
         has_too_many_tunings(experiment, experiment.baselines);
}

std::vector<Values> tuning_values(const Experiment& experiment, const Values& problem,
                                  const std::vector<std::string>& used,
                                  const std::vector<Expression>& constraints) {
  return list_within_limit(experiment, Sweep(experiment, problem, used, constraints));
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
