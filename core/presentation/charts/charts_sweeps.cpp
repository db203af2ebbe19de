// The charts that follow one or two quantities: parameters, cores, intensity, batch and transfer size.

#include <algorithm>
#include <map>

#include "core/analysis/roofline.h"
#include "core/analysis/sweeps.h"
#include "core/presentation/charts/chart_builder.h"
#include "core/presentation/wording.h"
#include "core/support/names.h"

namespace kl::charting {
namespace {

constexpr std::size_t most_lines = 12;
constexpr Colour neutral;

// The requested parameters where `cells` sweep them, then the others: tuning first when that is the question.
std::vector<std::string> choose_parameters(const Builder& builder, const Cells& cells) {
  const Experiment* experiment = builder.analysis.results().find_experiment(builder.request.experiment);
  const Question question = experiment ? experiment->question : Question::devices;
  const auto all = parameters_of(builder.analysis, cells, facet::problem | facet::tuning);
  const auto preferred =
      parameters_of(builder.analysis, cells, question == Question::tuning ? facet::tuning : facet::problem);
  const auto any = parameters_of(builder.analysis, cells, facet::all);

  std::vector<std::string> chosen;
  for (const auto& names :
       {std::vector{builder.request.parameter, builder.request.second_parameter}, preferred, all}) {
    for (const std::string& name : names) {
      if (has(any, name) && !has(chosen, name)) chosen.push_back(name);
    }
  }
  return chosen;
}

// Replaces `held` with `cell` if that is the better one to show.
void keep_better(const Analysis& analysis, std::size_t& held, std::size_t cell) {
  if (analysis.fastest({held, cell}) == cell) held = cell;
}

// What stays fixed of the problem when `free` parameters vary.
std::string fixed_problem(const Builder& builder, const std::vector<std::string>& free) {
  const Cell& cell = builder.analysis.cell(builder.focus);
  const auto& swept = builder.analysis.swept(cell.experiment);
  const bool whole = std::ranges::none_of(
      free, [&](const std::string& name) { return find_value(cell.problem, name).has_value(); });
  if (whole) return cell_label(builder.analysis, builder.focus, facet::problem);
  Values fixed = cell.problem;
  std::erase_if(fixed, [&](const auto& entry) { return !has(swept, entry.first) || has(free, entry.first); });
  return to_string(fixed);
}

// Gives an axis one category for each value, and each value its coordinate.
void make_categories(const Builder& builder, const std::string& parameter, std::map<double, double>& places,
                     Axis& axis) {
  for (auto& [value, place] : places) {
    place = static_cast<double>(axis.categories.size());
    axis.categories.push_back(value_label(builder.analysis, builder.request.experiment, parameter, value));
  }
}

ChartPoint plain_point(double key, double value) {
  return {.key = key, .value = value, .low = value, .high = value};
}

}  // namespace

void sweep(const Builder& builder, Chart& chart) {
  const Analysis& analysis = builder.analysis;
  const auto parameters = choose_parameters(builder, analysis.cells_of(builder.request.experiment));
  if (parameters.empty()) return;
  const std::string& parameter = parameters.front();

  Cells cells = along(analysis, builder.focus, {parameter});
  std::map<double, double> places;
  std::erase_if(cells, [&](std::size_t cell) {
    const auto value = find_value(analysis.cell(cell).params(), parameter);
    if (value && analysis.timed(cell)) places.emplace(*value, *value);
    return !value || !analysis.timed(cell);
  });
  if (places.size() < 2) return;

  chart.form = ChartForm::lines;
  Builder::add_note(chart, fixed_problem(builder, {parameter}));
  builder.set_value_axis(chart);
  chart.key.label = parameter;
  const bool of_problem = find_value(analysis.cell(cells.front()).problem, parameter).has_value();
  if (of_problem) {
    constexpr double widest_linear_range = 8;
    const double smallest = places.begin()->first;
    chart.key.log = smallest > 0 && places.rbegin()->first >= widest_linear_range * smallest;
  } else {
    make_categories(builder, parameter, places, chart.key);
  }

  // With too many lines, flag sets and then variants are folded into their best.
  Facets facets = facet::device | (analysis.varying(cells) & (facet::variant | facet::flags));
  for (const Facets fold : {facet::flags, facet::variant}) {
    if (analysis.group(cells, facets).size() > most_lines) facets &= ~fold;
  }
  bool folded = false;
  for (const Cells& line : analysis.group(cells, facets)) {
    std::map<double, std::size_t> best;
    for (const std::size_t cell : line) {
      const double value = *find_value(analysis.cell(cell).params(), parameter);
      keep_better(analysis, best.try_emplace(value, cell).first->second, cell);
    }
    folded = folded || best.size() < line.size();
    Series& series = builder.add_series(chart, line.front(), cell_label(analysis, line.front(), facets));
    for (const auto& [value, cell] : best) series.points.push_back(builder.point(cell, places[value]));
  }
  if (folded) Builder::add_note(chart, "each point is the best of the other choices");

  // Crossovers are found along the main problem, so no other slice of the matrix shows them.
  const std::string& experiment = builder.request.experiment;
  if (!has(cells, analysis.winner(analysis.main_problem(experiment).front()))) return;
  for (const Crossover& crossover : crossovers(analysis, experiment, builder.request.with_transfers)) {
    if (crossover.parameter == parameter && crossover.outcome == Crossover::Outcome::from)
      chart.guides.push_back({true, crossover.size, crossover.device + " overtakes"});
  }
}

void heat_map(const Builder& builder, Chart& chart) {
  const Analysis& analysis = builder.analysis;
  constexpr Facets fixed = facet::device | facet::variant | facet::flags;
  const auto parameters = choose_parameters(
      builder, analysis.matching(analysis.cells_of(builder.request.experiment), builder.focus, fixed));
  if (parameters.size() < 2) return;

  std::map<std::pair<double, double>, std::size_t> tiles;
  std::map<double, double> columns;
  std::map<double, double> rows;
  for (const std::size_t cell : analysis.matching(
           along(analysis, builder.focus, {parameters[0], parameters[1]}), builder.focus, fixed)) {
    const Values params = analysis.cell(cell).params();
    const auto x = find_value(params, parameters[0]);
    const auto y = find_value(params, parameters[1]);
    if (!x || !y || !analysis.timed(cell)) continue;
    columns.try_emplace(*x);
    rows.try_emplace(*y);
    keep_better(analysis, tiles.try_emplace({*x, *y}, cell).first->second, cell);
  }
  if (tiles.empty()) return;

  chart.form = ChartForm::heat_map;
  Builder::add_note(chart, cell_label(analysis, builder.focus, fixed));
  Builder::add_note(chart, fixed_problem(builder, {parameters[0], parameters[1]}));
  builder.set_value_axis(chart);
  chart.key.label = parameters[0];
  chart.second_key.label = parameters[1];
  make_categories(builder, parameters[0], columns, chart.key);
  make_categories(builder, parameters[1], rows, chart.second_key);
  Series& series = builder.add_series(chart, builder.focus, "");
  for (const auto& [place, cell] : tiles) {
    series.points.emplace_back(builder.point(cell, columns[place.first])).second_key = rows[place.second];
  }
}

void scaling(const Builder& builder, Chart& chart) {
  const Analysis& analysis = builder.analysis;
  auto curves = scaling_curves(analysis, builder.problem);
  if (curves.empty()) return;
  chart.form = ChartForm::lines;
  Builder::add_note(chart, cell_label(analysis, builder.focus, facet::problem));
  Builder::limit(curves, most_lines, chart);
  chart.key.label = "Cores";
  chart.value = {"Speed-up", Unit::ratio};
  chart.higher_is_better = true;

  const int fewest = curves.front().front().units;
  int most = fewest;
  for (const auto& curve : curves) {
    Series& series = builder.add_series(
        chart, curve.front().cell, cell_label(analysis, curve.front().cell, facet::device | facet::variant));
    for (const ScalingPoint& at : curve) {
      ChartPoint& point =
          series.points.emplace_back(builder.point(at.cell, at.units, at.speedup.value, Unit::ratio));
      // One noisy point's interval must not flatten the whole chart.
      const double ceiling = 2 * std::max<double>(at.units, point.value);
      if (is_bounded(at.speedup)) {
        point.low = at.speedup.low;
        point.high = std::min(at.speedup.high, ceiling);
      }
      point.tooltip += "\n" + point.label + " speed-up, " + format_percent(at.efficiency) + " efficiency";
      most = std::max(most, at.units);
    }
  }
  chart.series.push_back({"ideal",
                          neutral,
                          1,
                          SeriesStyle::line,
                          {plain_point(fewest, 1), plain_point(most, static_cast<double>(most) / fewest)}});
}

void roofline(const Builder& builder, Chart& chart) {
  const Analysis& analysis = builder.analysis;
  const Cells& cells = analysis.cells_of(builder.request.experiment);
  std::vector<RooflinePoint> points = roofline_points(analysis, cells);
  if (points.empty()) return;
  std::ranges::stable_sort(points, {}, &RooflinePoint::intensity);
  chart.form = ChartForm::lines;
  Builder::add_note(chart, "lines are each device's measured limits");
  chart.key = {.label = "Operations per byte", .log = true};
  chart.value = {.label = "Arithmetic rate", .unit = Unit::flops_per_second, .log = true};
  chart.higher_is_better = true;

  const auto ridge = [](const RooflinePoint& point) {
    return point.peak_flops_per_second / point.peak_bytes_per_second;
  };
  const auto [low, high] = std::ranges::minmax(points, {}, ridge);
  const double left = std::min(points.front().intensity, ridge(low)) / 2;
  const double right = std::max(points.back().intensity, ridge(high)) * 2;
  const Facets facets = facet::device | (analysis.varying(cells) & facet::variant);

  std::vector<Series> roofs;
  for (const RooflinePoint& at : points) {
    const std::string name = cell_label(analysis, at.cell, facets);
    const auto found = std::ranges::find(chart.series, name, &Series::name);
    Series& series = found != chart.series.end() ? *found : builder.add_series(chart, at.cell, name);
    if (series.points.empty() && series.pattern == 0) {
      roofs.push_back(
          {"",
           series.colour,
           0,
           SeriesStyle::line,
           {plain_point(left, left * at.peak_bytes_per_second),
            plain_point(ridge(at), at.peak_flops_per_second), plain_point(right, at.peak_flops_per_second)}});
    }
    series.style = SeriesStyle::markers;
    ChartPoint point = builder.point(at.cell, at.intensity, at.flops_per_second, Unit::flops_per_second);
    point.tooltip += "\n" + format_percent(at.flops_per_second / at.roof()) +
                     (at.memory_bound() ? " of the memory roof" : " of the arithmetic roof");
    series.points.push_back(std::move(point));
  }
  chart.series.insert(chart.series.begin(), roofs.begin(), roofs.end());
}

void launch_rate(const Builder& builder, Chart& chart) {
  chart.form = ChartForm::lines;
  chart.key = {.label = "Launches between waits", .log = true};
  chart.value.label = "Launches a second";
  chart.higher_is_better = true;
  for (const std::size_t cell : builder.with_launch_costs()) {
    const Cell& of = builder.analysis.cell(cell);
    std::map<int, std::map<int, double>> by_queues;
    for (const LaunchRate& rate : of.launch_costs->rates)
      by_queues[rate.queues][rate.batch] = rate.per_second;
    for (const auto& [queues, rates] : by_queues) {
      Series& series = builder.add_series(chart, cell, of.device + " · " + count_of(queues, "queue"));
      for (const auto& [batch, rate] : rates) {
        series.points.emplace_back(builder.point(cell, batch, rate, Unit::none)).tooltip =
            series.name + "\n" + format_number(rate) + " a second in batches of " + std::to_string(batch);
      }
    }
  }
}

void transfers(const Builder& builder, Chart& chart) {
  chart.form = ChartForm::lines;
  chart.key = {.label = "Size", .unit = Unit::bytes, .log = true};
  chart.value = {"Bandwidth", Unit::bytes_per_second};
  chart.higher_is_better = true;
  const auto add = [&](std::size_t cell, const std::string& direction,
                       const std::vector<Transfer>& measured) {
    if (measured.empty()) return;
    Series& series = builder.add_series(chart, cell, builder.analysis.cell(cell).device + " · " + direction);
    for (const Transfer& transfer : measured) {
      if (transfer.time_ns <= 0) continue;
      const auto bytes = static_cast<double>(transfer.bytes);
      ChartPoint point = builder.point(cell, bytes, bytes / transfer.time_ns * 1e9, Unit::bytes_per_second);
      point.tooltip =
          series.name + "\n" + format_bytes(transfer.bytes) + " in " + format_time(transfer.time_ns);
      series.points.push_back(std::move(point));
    }
  };
  for (const std::size_t cell : builder.with_launch_costs()) {
    add(cell, "upload", builder.analysis.cell(cell).launch_costs->uploads);
    add(cell, "download", builder.analysis.cell(cell).launch_costs->downloads);
  }
}

}  // namespace kl::charting
