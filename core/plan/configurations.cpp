#include "core/plan/configurations.h"

#include <algorithm>
#include <cmath>

#include "core/experiment/expression.h"
#include "core/plan/plan.h"
#include "core/support/limits.h"
#include "core/support/names.h"

namespace kl {
namespace {

std::size_t position_of(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) - names.begin();
}

guide::Axis unordered_axis(std::size_t count) {
  return {std::vector<double>(std::max<std::size_t>(count, 1)), false};
}

class Starts {
public:
  Starts(const Experiment& experiment, const std::vector<Device>& devices,
         const std::vector<Machine>& machines)
      : experiment_(experiment), devices_(devices), machines_(machines) {}

  std::vector<Cell> run() {
    for (const Values& problem : problem_values(experiment_)) {
      tries_.clear();
      for (const Variant& variant : experiment_.variants) add(variant, problem);
      for (const Baseline& baseline : experiment_.baselines) {
        if (baseline.timed) add(baseline, problem);
      }
      if (cells_.size() > limits::cells) refuse_cell_count(experiment_.name);
    }
    if (!any_row_) refuse_constraints(experiment_);
    return std::move(cells_);
  }

private:
  template <class Recipe>
  void add(const Recipe& recipe, const Values& problem) {
    const std::optional<Values> first =
        Sweep(experiment_, problem, tuning_used(experiment_, recipe), recipe.constraints).first();
    if (!first) return;
    any_row_ = true;
    const std::vector<Cell> row = plan_row(experiment_, devices_, machines_, recipe.name, problem, *first);
    for (Cell cell : row) {
      if (cell.flag_set != row.front().flag_set) break;
      if (cell.status == Status::skipped) {
        Configurations others(experiment_, problem, *std::ranges::find(devices_, cell.device, &Device::id),
                              machines_, cell.compute_units, recipe.name);
        if (const std::optional<guide::Point> point = others.space().first()) cell = others.cell(*point);
      }
      const std::uint64_t most = experiment_.measure.tries;
      if (cell.status != Status::skipped && most > 0 && tries_[cell.device] == most) continue;
      tries_[cell.device] += cell.status != Status::skipped ? 1 : 0;
      cells_.push_back(std::move(cell));
    }
  }

  const Experiment& experiment_;
  const std::vector<Device>& devices_;
  const std::vector<Machine>& machines_;
  std::map<std::string, std::uint64_t> tries_;  ///< By device, in one problem.
  std::vector<Cell> cells_;
  bool any_row_ = false;
};

}  // namespace

Configurations::Configurations(const Experiment& experiment, const Values& problem, const Device& device,
                               const std::vector<Machine>& machines, std::optional<int> units,
                               const std::string& variant)
    : experiment_(experiment), problem_(problem), device_{device}, machines_(machines), units_(units) {
  const auto add = [&](const auto& recipe, const std::vector<FlagSet>& flags,
                       std::vector<std::string> launch) {
    if (!variant.empty() && recipe.name != variant) return;
    const std::vector<std::string> used = tuning_used(experiment, recipe);
    recipes_.push_back({recipe.name,
                        &flags,
                        used,
                        Sweep(experiment, problem, used, recipe.constraints),
                        std::move(launch),
                        {}});
  };
  for (const Variant& each : experiment.variants) {
    if (device.type == DeviceType::native) break;
    // No values can mend a variant that is not for this device.
    const bool applies = unmet(each.only, device).empty();
    add(each, experiment.flags, applies ? tuning_of_launches(experiment, each) : std::vector<std::string>{});
  }
  for (const Baseline& each : experiment.baselines) {
    if (each.timed && can_compile(device, each)) add(each, each.flags, {});
  }
  space_.emplace(make_axes(),
                 [this](const guide::Point& point, std::size_t depth) { return passes(point, depth); });
}

std::vector<guide::Axis> Configurations::make_axes() const {
  std::vector<guide::Axis> axes{unordered_axis(recipes_.size())};
  // Values that depend on other parameters only have to be in proportion to one another.
  const Values scope = full_scope(experiment_, problem_, {});
  for (const Parameter& parameter : experiment_.tuning) {
    guide::Axis& axis = axes.emplace_back();
    const bool is_used =
        std::ranges::any_of(recipes_, [&](const Recipe& recipe) { return has(recipe.used, parameter.name); });
    for (const Expression& expression : parameter.values) {
      const auto value = static_cast<double>(evaluate(expression, scope));
      axis.values.push_back(std::isfinite(value) ? value : 0);
      if (!is_used) break;
    }
  }
  std::size_t flag_sets = 0;
  for (const Recipe& recipe : recipes_) flag_sets = std::max(flag_sets, recipe.flags->size());
  axes.push_back(unordered_axis(flag_sets));
  return axes;
}

bool Configurations::passes(const guide::Point& point, std::size_t depth) {
  if (depth == 0) return !recipes_.empty();
  Recipe& recipe = recipes_[point[0]];
  const std::uint32_t index = point[depth - 1];
  if (depth == 1) return recipe.sweep.is_possible() && (!recipe.launch.empty() || fits(recipe, 0));
  if (depth == point.size())
    return index < recipe.flags->size() && unmet((*recipe.flags)[index].only, device_[0]).empty();
  const std::string& name = experiment_.tuning[depth - 2].name;
  const std::size_t position = position_of(recipe.used, name);
  if (position == recipe.used.size()) return index == 0;
  return recipe.sweep.choose(position, index) &&
         (recipe.launch.empty() || name != recipe.launch.back() || fits(recipe, position + 1));
}

bool Configurations::fits(Recipe& recipe, std::size_t chosen) {
  const Values tuning = recipe.sweep.chosen(chosen);
  std::vector<Exact> key;
  key.reserve(recipe.launch.size());
  for (const std::string& name : recipe.launch) key.push_back(*find_exact(tuning, name));
  const auto [entry, is_new] = recipe.fits.try_emplace(std::move(key), false);
  if (!is_new) return entry->second;
  try {
    entry->second = std::ranges::any_of(
        plan_row(experiment_, device_, machines_, recipe.name, problem_, tuning),
        [&](const Cell& cell) { return cell.compute_units == units_ && cell.status != Status::skipped; });
  } catch (const Error&) {
    return false;  // The first values were planned without a mistake, so these only give an impossible size.
  }
  return entry->second;
}

Cell Configurations::cell(const guide::Point& point) {
  space_->contains(point);
  const Recipe& recipe = recipes_[point[0]];
  std::vector<Cell> row = plan_row(experiment_, device_, machines_, recipe.name, problem_,
                                   recipe.sweep.chosen(recipe.used.size()));
  return std::move(*std::ranges::find_if(row, [&](const Cell& planned) {
    return planned.compute_units == units_ && planned.flag_set == (*recipe.flags)[point.back()].name;
  }));
}

std::optional<guide::Point> Configurations::point(const Cell& cell) {
  Recipe* recipe = find_named(recipes_, cell.variant);
  if (recipe == nullptr) return std::nullopt;
  guide::Point point(space_->axes().size());
  point.front() = recipe - recipes_.data();
  point.back() = std::ranges::find(*recipe->flags, cell.flags, &FlagSet::options) - recipe->flags->begin();
  for (std::size_t axis = 1; axis + 1 < point.size(); ++axis) {
    const Parameter& parameter = experiment_.tuning[axis - 1];
    const std::size_t position = position_of(recipe->used, parameter.name);
    if (position == recipe->used.size()) continue;
    const auto is_it = [&] {
      return recipe->sweep.choose(position, point[axis]) &&
             recipe->sweep.value(position) == find_exact(cell.tuning, parameter.name);
    };
    while (point[axis] < parameter.values.size() && !is_it()) ++point[axis];
    if (point[axis] == parameter.values.size()) return std::nullopt;
  }
  return space_->contains(point) ? std::optional(point) : std::nullopt;
}

std::vector<Cell> starting_cells(const Experiment& experiment, const std::vector<Device>& devices,
                                 const std::vector<Machine>& machines) {
  return Starts(experiment, devices, machines).run();
}

}  // namespace kl
