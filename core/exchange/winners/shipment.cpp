#include "core/exchange/winners/shipment.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/experiment/expression.h"
#include "core/plan/job.h"
#include "core/plan/sweep.h"
#include "core/presentation/marks.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

ShippedLaunch launch_of(const Experiment& experiment, const Step& step, const Values& scope) {
  ShippedLaunch launch{.kernel = step.kernel};
  std::vector<std::string> formulas;
  for (const Expression& extent : step.global) {
    launch.global.push_back(evaluate_size(extent, scope));
    formulas.push_back(extent.text);
  }
  launch.global_formula = join(formulas, ", ");
  for (const Expression& extent : step.local) launch.local.push_back(evaluate_size(extent, scope, 0));
  if (has(launch.local, 0U)) launch.local.clear();
  const auto is_tuned = [&](const std::string& name) {
    return find_named(experiment.tuning, name) != nullptr;
  };
  for (const Argument& argument : step.args) {
    const std::string name =
        argument.name.empty() ? fmt::format("argument {}", &argument - step.args.data()) : argument.name;
    if (argument.kind == Argument::Kind::local) {
      launch.local_bytes.emplace_back(name, evaluate(argument.values.front(), scope));
    } else if (argument.values.size() == 1 && std::ranges::any_of(names_in(argument.values[0]), is_tuned)) {
      launch.scalars.emplace_back(name, evaluate(argument.values[0], scope));
    }
  }
  return launch;
}

void add_launches(const Experiment& experiment, const std::vector<Step>& steps, const Values& outer,
                  std::vector<ShippedLaunch>& launches) {
  for (const Step& step : steps) {
    if (!step.repeat.empty() && evaluate_size(step.repeat, outer, 0) == 0) continue;
    Values scope = outer;
    if (!step.counter.empty()) scope.emplace_back(step.counter, 0);
    if (step.kind == Step::Kind::launch) launches.push_back(launch_of(experiment, step, scope));
    add_launches(experiment, step.steps, scope, launches);
  }
}

ShippedSetting setting_of(const Analysis& analysis, const Experiment& experiment, std::size_t index) {
  const Cell& cell = analysis.cell(index);
  const Variant* variant = find_named(experiment.variants, cell.variant);
  if (variant == nullptr) throw Error(experiment.name + " has no variant '" + cell.variant + "'");
  const Values scope = full_scope(experiment, cell.problem, cell.tuning);
  ShippedSetting setting{.cell = &cell,
                         .options = build_options(experiment, *variant, cell.flags, scope),
                         .mark = std::string(to_string(analysis.mark(index)))};
  const std::vector<NamedExpression> defines = defines_of(experiment, *variant);
  for (const std::string& word : split_words(setting.options)) {
    const std::size_t equals = word.find('=');
    if (word.starts_with("-D") && equals != std::string::npos &&
        find_named(defines, word.substr(2, equals - 2)) != nullptr)
      setting.macros.emplace_back(word.substr(2, equals - 2), word.substr(equals + 1));
  }
  add_launches(experiment, variant->steps, scope, setting.launches);
  return setting;
}

Shipment shipment_of(const Analysis& analysis, const Experiment& experiment,
                     const std::set<std::string>& devices) {
  Shipment shipment{&experiment, {}};
  for (const Winner& winner : find_winners(analysis, experiment.name)) {
    if (!devices.contains(analysis.cell(winner.cell).device)) continue;
    ShippedSetting& setting = shipment.settings.emplace_back(setting_of(analysis, experiment, winner.cell));
    setting.device = &analysis.device(winner.cell);
    setting.time_ns = analysis.time(winner.cell).median;
    setting.start_ns = analysis.sound(winner.start) ? analysis.time(winner.start).median : 0;
  }
  if (devices.size() < 2) return shipment;
  for (const Compromise& compromise : find_compromises(analysis, experiment.name)) {
    ShippedSetting& setting =
        shipment.settings.emplace_back(setting_of(analysis, experiment, compromise.cells.front()));
    setting.costs.reserve(compromise.cells.size());
    for (const std::size_t index : compromise.cells) {
      const double time = analysis.time(index).median;
      setting.costs.push_back(
          {analysis.cell(index).device, time, time / analysis.time(best_rival(analysis, index)).median});
    }
  }
  return shipment;
}

}  // namespace

std::vector<Shipment> make_shipments(const Analysis& analysis, const Cells& cells) {
  std::map<std::string, std::set<std::string>> devices;
  for (const std::size_t index : cells)
    devices[analysis.cell(index).experiment].insert(analysis.cell(index).device);
  std::vector<Shipment> shipments;
  for (const Experiment& experiment : analysis.results().experiments) {
    Shipment shipment = shipment_of(analysis, experiment, devices[experiment.name]);
    if (!shipment.settings.empty()) shipments.push_back(std::move(shipment));
  }
  return shipments;
}

std::string describe_costs(const ShippedSetting& setting) {
  std::vector<std::string> parts;
  parts.reserve(setting.costs.size());
  for (const ShippedSetting::Cost& cost : setting.costs)
    parts.push_back(
        fmt::format("{} {} ({} its best)", cost.device, format_time(cost.time_ns), format_ratio(cost.ratio)));
  return join(parts, ", ");
}

}  // namespace kl
