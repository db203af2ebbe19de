#include "core/analysis/sweeps.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

namespace kl {
namespace {

struct Entry {
  double time = INFINITY;
  std::string device;
};

// For each size, each device's best time.
using TimesBySize = std::map<double, std::map<std::string, double>>;

std::optional<Crossover> find_crossover(const TimesBySize& times, const std::string& device,
                                        const std::function<bool(const std::string&)>& is_rival) {
  struct Duel {
    double size;
    double speed;
    std::string rival;
  };
  std::vector<Duel> duels;
  for (const auto& [size, by_device] : times) {
    Entry rival;
    for (const auto& [id, time] : by_device) {
      if (id != device && is_rival(id) && time < rival.time) rival = {time, id};
    }
    const auto own = by_device.find(device);
    if (own != by_device.end() && !rival.device.empty())
      duels.push_back({size, rival.time / own->second, rival.device});
  }
  if (duels.size() < 2) return std::nullopt;

  Crossover crossover{.device = device,
                      .rival = duels.back().rival,
                      .below = duels.front().size,
                      .above = duels.back().size,
                      .final_speed = duels.back().speed};
  const auto last_loss =
      std::find_if(duels.rbegin(), duels.rend(), [](const Duel& duel) { return duel.speed <= 1; });
  if (last_loss == duels.rend()) {
    crossover.outcome = Crossover::Outcome::always;
  } else if (last_loss != duels.rbegin()) {
    const Duel& lost = *last_loss;
    const Duel& won = *std::prev(last_loss);
    // Times follow power laws, so the crossing is found on logarithmic axes.
    const double part = -std::log(lost.speed) / std::log(won.speed / lost.speed);
    crossover.outcome = Crossover::Outcome::from;
    crossover.rival = lost.rival;
    crossover.below = lost.size;
    crossover.above = won.size;
    crossover.size = lost.size > 0 ? lost.size * std::pow(won.size / lost.size, part)
                                   : std::lerp(lost.size, won.size, part);
  }
  return crossover;
}

}  // namespace

std::vector<std::string> parameters_of(const Analysis& analysis, const Cells& cells, Facets kinds) {
  if (cells.empty()) return {};
  std::map<std::string, std::set<double>> values;
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    if (kinds & facet::problem) {
      for (const auto& [name, value] : cell.problem) values[name].insert(value);
    }
    if (kinds & facet::tuning) {
      for (const auto& [name, value] : cell.tuning) values[name].insert(value);
    }
    if (kinds & facet::units && cell.compute_units)
      values[std::string(units_parameter)].insert(*cell.compute_units);
  }
  std::vector<std::string> names = analysis.swept(analysis.cell(cells.front()).experiment);
  std::erase_if(names, [&](const std::string& name) { return values[name].size() < 2; });
  std::ranges::stable_sort(names, std::greater{},
                           [&](const std::string& name) { return values[name].size(); });
  return names;
}

Cells along(const Analysis& analysis, std::size_t model, const std::vector<std::string>& free) {
  const Cell& wanted = analysis.cell(model);
  std::vector<std::string> fixed = analysis.swept(wanted.experiment);
  std::erase_if(fixed, [&](const std::string& name) { return std::ranges::find(free, name) != free.end(); });

  Cells cells = analysis.cells_of(wanted.experiment);
  std::erase_if(cells, [&](std::size_t index) {
    return std::ranges::any_of(fixed, [&](const std::string& name) {
      return find_value(analysis.cell(index).problem, name) != find_value(wanted.problem, name);
    });
  });
  return cells;
}

std::vector<std::vector<ScalingPoint>> scaling_curves(const Analysis& analysis, const Cells& problem) {
  Cells swept = problem;
  std::erase_if(swept, [&](std::size_t i) {
    return analysis.cell(i).compute_units.value_or(0) < 1 || !analysis.sound(i);
  });

  std::vector<std::vector<ScalingPoint>> curves;
  for (const Cells& rivals : analysis.group(swept, facet::device | facet::variant)) {
    Cells launch = analysis.matching(rivals, *analysis.fastest(rivals), facet::all & ~facet::units);
    if (launch.size() < 2) continue;
    std::ranges::sort(launch, {}, [&](std::size_t index) { return *analysis.cell(index).compute_units; });
    const int fewest = *analysis.cell(launch.front()).compute_units;

    auto& curve = curves.emplace_back();
    for (const std::size_t index : launch) {
      const int units = *analysis.cell(index).compute_units;
      const Ratio speedup = curve.empty() ? Ratio{1, 1, 1} : analysis.compare(index, launch.front()).speed;
      curve.push_back({index, units, speedup, speedup.value * fewest / units});
    }
  }
  return curves;
}

std::vector<Crossover> crossovers(const Analysis& analysis, std::string_view experiment,
                                  bool with_transfers) {
  const auto parameters = parameters_of(analysis, analysis.cells_of(experiment), facet::problem);
  if (parameters.empty()) return {};
  const std::string& parameter = parameters.front();

  TimesBySize times;
  std::set<std::string> offloading;
  for (const std::size_t index : along(analysis, analysis.main_problem(experiment).front(), {parameter})) {
    const Cell& cell = analysis.cell(index);
    const auto size = find_value(cell.problem, parameter);
    if (!size || !analysis.sound(index)) continue;
    const double time = with_transfers ? analysis.time_with_transfers(index) : analysis.time(index).median;
    double& best = times[*size].try_emplace(cell.device, time).first->second;
    best = std::min(best, time);
    const DeviceType type = analysis.device(index).type;
    if (type == DeviceType::gpu || type == DeviceType::accelerator) offloading.insert(cell.device);
  }
  if (times.empty()) return {};

  std::vector<Crossover> found;
  const auto add = [&](const std::string& device, const std::function<bool(const std::string&)>& is_rival) {
    if (auto crossover = find_crossover(times, device, is_rival)) {
      crossover->parameter = parameter;
      crossover->with_transfers = with_transfers;
      found.push_back(std::move(*crossover));
    }
  };
  for (const std::string& device : offloading)
    add(device, [&](const std::string& id) { return !offloading.contains(id); });
  if (found.empty()) {
    const auto& largest = times.rbegin()->second;
    add(std::ranges::min_element(largest, {}, [](const auto& entry) { return entry.second; })->first,
        [](const std::string&) { return true; });
  }
  return found;
}

}  // namespace kl
