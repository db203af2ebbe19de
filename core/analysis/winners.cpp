#include "core/analysis/winners.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/guide/time_model.h"

namespace kl {
namespace {

constexpr double as_good_ratio = 1.05;
constexpr std::size_t fastest_varied = 8;
constexpr std::size_t most_values_varied = 64;

/// One variant's tries as points: an axis for each tuning parameter, and a last one for the flags.
struct Placed {
  std::vector<guide::Axis> axes;
  std::map<std::size_t, guide::Point> points;  ///< By cell.
};

Placed place(const Analysis& analysis, const Cells& cells, const Values& parameters) {
  Placed placed{std::vector<guide::Axis>(parameters.size() + 1), {}};
  placed.axes.back().ordered = false;
  std::map<std::string, double> flag_numbers;
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    const double flags = flag_numbers.try_emplace(cell.flags, flag_numbers.size()).first->second;
    for (std::size_t axis = 0; axis < placed.axes.size(); ++axis) {
      std::vector<double>& values = placed.axes[axis].values;
      const double value =
          axis < parameters.size() ? find_value(cell.tuning, parameters[axis].first).value_or(0) : flags;
      const std::size_t position = std::ranges::find(values, value) - values.begin();
      if (position == values.size()) values.push_back(value);
      placed.points[index].push_back(position);
    }
  }
  return placed;
}

/// The geometric mean, over the `points`, of the slowest of the values against the fastest.
double spread(const guide::TimeModel& model, const std::vector<guide::Point>& points, std::size_t axis,
              const std::vector<std::uint32_t>& values) {
  std::vector<double> ratios;
  ratios.reserve(points.size());
  for (const guide::Point& point : points) {
    std::vector<guide::Point> line(values.size(), point);
    for (std::size_t i = 0; i < values.size(); ++i) line[i][axis] = values[i];
    const auto [least, most] = std::ranges::minmax(model.times(line));
    ratios.push_back(most / least);
  }
  return geometric_mean(ratios);
}

}  // namespace

std::vector<Winner> find_winners(const Analysis& analysis, std::string_view experiment) {
  std::vector<Winner> winners;
  for (const Cells& problem :
       analysis.group(kernels_only(analysis, analysis.cells_of(experiment)), facet::problem)) {
    for (Cells& tried : analysis.group(problem, facet::device)) {
      std::erase_if(tried, [&](std::size_t index) {
        const Cell& cell = analysis.cell(index);
        return cell.status == Status::cancelled || (cell.status == Status::skipped && !cell.dropped);
      });
      if (const std::optional<std::size_t> best = analysis.fastest(tried))
        winners.push_back({*best, tried.front(), std::move(tried)});
    }
  }
  return winners;
}

std::vector<Compromise> find_compromises(const Analysis& analysis, std::string_view experiment) {
  std::vector<Compromise> compromises;
  for (const Cells& problem : analysis.group(analysis.cells_of(experiment), facet::problem)) {
    const std::optional<Compromise> any = best_for_all(analysis, problem);
    if (!any) continue;
    Cells in_full = problem;
    std::erase_if(in_full, [&](std::size_t index) { return analysis.cell(index).dropped; });
    const std::optional<Compromise> sure = best_for_all(analysis, in_full);
    compromises.push_back(
        sure && sure->cells.size() == any->cells.size() && was_searched(analysis, experiment) ? *sure : *any);
  }
  return compromises;
}

std::size_t best_rival(const Analysis& analysis, std::size_t index) {
  const Cells& all = analysis.cells_of(analysis.cell(index).experiment);
  return analysis.fastest(analysis.matching(all, index, facet::problem | facet::device)).value_or(index);
}

bool was_searched(const Analysis& analysis, std::string_view experiment) {
  const Experiment* definition = analysis.results().find_experiment(experiment);
  return definition != nullptr && definition->measure.searches();
}

std::vector<Influence> find_influences(const Analysis& analysis, const Winner& winner) {
  const Cells cells =
      analysis.best_first(analysis.matching(winner.tried, winner.cell, facet::variant | facet::units));
  const Values& parameters = analysis.cell(winner.cell).tuning;
  const Placed placed = place(analysis, cells, parameters);
  std::map<guide::Point, double> times;
  for (const std::size_t index : cells) {
    if (analysis.sound(index)) times[placed.points.at(index)] = analysis.time(index).median;
  }
  const guide::TimeModel model(placed.axes, times);
  std::vector<guide::Point> fastest = guide::by_time(times);
  fastest.resize(std::min(fastest.size(), fastest_varied));

  // A failure tells against a value only if all the try's other values have worked.
  const auto is_to_blame = [&](std::size_t index, std::size_t axis) {
    const guide::Point& point = placed.points.at(index);
    for (std::size_t other = 0; other < point.size(); ++other) {
      const auto shares_value = [&](const auto& entry) { return entry.first[other] == point[other]; };
      if (other != axis && std::ranges::none_of(times, shares_value)) return false;
    }
    return true;
  };

  std::vector<Influence> influences;
  for (std::size_t axis = 0; axis < placed.axes.size(); ++axis) {
    if (placed.axes[axis].values.size() < 2) continue;
    Influence& influence =
        influences.emplace_back(Influence{axis < parameters.size() ? parameters[axis].first : ""});
    std::map<std::pair<double, std::uint32_t>, Cells> by_value;
    for (const std::size_t index : cells) {
      const std::uint32_t value = placed.points.at(index)[axis];
      by_value[{placed.axes[axis].values[value], value}].push_back(index);
    }
    const bool has_choice = std::ranges::count_if(by_value, [&](const auto& entry) {
                              return analysis.sound(entry.second.front());
                            }) > 1;
    std::vector<std::uint32_t> working;
    double slowest_best = 0;
    for (const auto& [value, tries] : by_value) {
      const std::size_t best = tries.front();
      if (!analysis.sound(best)) {
        const auto is_evidence = [&](std::size_t index) { return is_to_blame(index, axis); };
        if ((tries.size() > 1 || !has_choice) && std::ranges::any_of(tries, is_evidence))
          influence.never_worked.push_back(best);
        continue;
      }
      working.push_back(value.second);
      slowest_best = std::max(slowest_best, analysis.time(best).median);
      if (value.second != placed.points.at(winner.cell)[axis] &&
          analysis.time(best).median < as_good_ratio * analysis.time(winner.cell).median)
        influence.as_good.push_back(best);
    }
    for (std::size_t i = 0; working.size() > most_values_varied && i < most_values_varied; ++i)
      working[i] = working[i * (working.size() - 1) / (most_values_varied - 1)];
    working.resize(std::min(working.size(), most_values_varied));
    // With few tries the model may blame one parameter for another's doing. No value costs more than it was
    // seen to.
    const double seen = std::max(1.0, slowest_best / analysis.time(winner.cell).median);
    influence.ratio = has_choice ? std::min(spread(model, fastest, axis, working), seen) : 0;
  }
  std::ranges::stable_sort(influences, std::greater{}, &Influence::ratio);
  return influences;
}

}  // namespace kl
