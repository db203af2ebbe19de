#include "core/analysis/launch_changes.h"

#include <array>
#include <map>
#include <set>

#include "core/plan/sweep.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Launch = std::map<std::string, std::string>;

std::string spell(const std::vector<Expression>& expressions, std::string_view separator = ", ") {
  std::vector<std::string> texts;
  texts.reserve(expressions.size());
  for (const Expression& expression : expressions) texts.push_back(expression.text);
  return join(texts, separator);
}

std::string spell(const std::vector<std::uint64_t>& extents) {
  std::string text;
  for (const std::uint64_t extent : extents) text += (text.empty() ? "" : "x") + std::to_string(extent);
  return text.empty() ? "auto" : text;
}

std::string spell(const Fill& fill) {
  constexpr std::array kinds{"value", "counting", "random", "expression", "file"};
  if (fill.kind == Fill::Kind::constant && fill.values.empty()) return "zero";
  return kinds.at(static_cast<std::size_t>(fill.kind)) +
         ("(" + spell(fill.values) + std::filesystem::path(fill.file).filename().string() + ")");
}

void add_arguments(const std::vector<Argument>& arguments, Launch& settings) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::string& value =
        settings["the argument " + (arguments[i].name.empty() ? std::to_string(i + 1) : arguments[i].name)];
    value += (value.empty() ? "" : ", then ") + spell(arguments[i].values);
  }
}

void add_steps(const std::vector<Step>& steps, Launch& settings) {
  for (const Step& step : steps) {
    add_arguments(step.args, settings);
    add_steps(step.steps, settings);
  }
}

Launch settings_of(const Results& results, const Cell& cell) {
  Launch settings;
  if (cell.launches > 0 && !cell.is_baseline()) {
    settings = {{"the global size", spell(cell.global)},
                {"the local size", spell(cell.local)},
                {"the number of launches", std::to_string(cell.launches)}};
  }
  const Experiment* experiment = results.find_experiment(cell.experiment);
  if (experiment == nullptr) return settings;
  std::vector<std::string> seeds;
  seeds.reserve(experiment->buffers.size());
  for (const Buffer& buffer : experiment->buffers)
    seeds.push_back(buffer.seed ? std::to_string(*buffer.seed) : buffer.name);
  settings["the list of buffers' names or seeds, which decide their random contents,"] = join(seeds, " ");
  settings["the options"] = experiment->options;
  settings["the seed"] = std::to_string(experiment->seed);
  for (const Buffer& buffer : experiment->buffers)
    settings["the buffer " + buffer.name] = spell(buffer.shape, "x") + ":" + spell(buffer.fill);
  if (const Baseline* baseline = find_named(experiment->baselines, cell.variant))
    add_arguments(baseline->args, settings);
  if (const Variant* variant = find_named(experiment->variants, cell.variant)) {
    add_steps(variant->steps, settings);
    for (const NamedExpression& define : defines_of(*experiment, *variant))
      settings["the macro " + define.name] =
          define.texts.empty() ? define.value.text : join(define.texts, ", ");
  }
  return settings;
}

}  // namespace

std::vector<LaunchChange> find_launch_changes(const Results& before, const Results& after,
                                              const Changes& changes) {
  std::set<LaunchChange> found;
  for (const Change& change : changes.changes) {
    if (!change.matched()) continue;
    const Cell& cell = after.cells[*change.new_cell];
    const Launch old_settings = settings_of(before, before.cells[*change.old_cell]);
    for (const auto& [what, now] : settings_of(after, cell)) {
      const auto was = old_settings.find(what);
      if (was != old_settings.end() && was->second != now)
        found.insert({cell.experiment, what, was->second, now});
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace kl
