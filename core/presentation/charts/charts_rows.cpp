// The charts with one row for each cell or device.

#include <algorithm>

#include "core/analysis/flag_effects.h"
#include "core/analysis/portability.h"
#include "core/presentation/charts/chart_builder.h"
#include "core/presentation/wording.h"

namespace kl::charting {
namespace {

constexpr std::size_t most_rows = 36;
// The palette's last colours are the ones that devices take last.
constexpr std::size_t first_part_colour = 6;
constexpr Facets row_facets = facet::device | facet::variant | facet::flags;

void note_problem(const Builder& builder, Chart& chart) {
  Builder::add_note(chart, cell_label(builder.analysis, builder.focus, facet::problem));
}

// Each row's name: the device, and whatever else tells the rows apart.
Facets naming(const Builder& builder, const Cells& rows) {
  return builder.analysis.varying(rows) | facet::device;
}

// The best of each device, variant and flag set, fastest first.
Cells best_rows(const Builder& builder, Chart& chart) {
  Cells rows = builder.representatives(builder.problem, row_facets);
  note_problem(builder, chart);
  if (rows.size() < builder.problem.size()) Builder::add_note(chart, "each at its best parameters");
  Builder::limit(rows, most_rows, chart);
  return rows;
}

void add_ratio_row(const Builder& builder, Chart& chart, std::size_t cell, std::string name,
                   const Comparison& comparison) {
  ChartPoint point =
      builder.point(cell, Builder::add_row(chart, std::move(name)), comparison.speed.value, Unit::ratio);
  if (is_bounded(comparison.speed)) {
    point.low = comparison.speed.low;
    point.high = comparison.speed.high;
  }
  point.tooltip += "\n" + describe(comparison);
  builder.device_series(chart, cell).points.push_back(std::move(point));
}

struct Part {
  std::string name;
  double (*nanoseconds)(const Analysis&, std::size_t cell);
};

void stack(const Builder& builder, Chart& chart, const Cells& rows, Facets facets,
           const std::vector<Part>& parts) {
  if (rows.empty()) return;
  chart.form = ChartForm::stacked_bars;
  chart.value = {"Time", Unit::nanoseconds};
  for (const std::size_t cell : rows) Builder::add_row(chart, cell_label(builder.analysis, cell, facets));
  for (const Part& part : parts) {
    Series series{.name = part.name, .colour = palette_colour(first_part_colour + chart.series.size())};
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double time = std::max(part.nanoseconds(builder.analysis, rows[row]), 0.0);
      ChartPoint& point = series.points.emplace_back(
          builder.point(rows[row], static_cast<double>(row), time, Unit::nanoseconds));
      point.tooltip = chart.key.categories[row] + "\n" + part.name + ": " + point.label;
    }
    chart.series.push_back(std::move(series));
  }
  // Only the end of a row has room for a label, so it gets the total.
  for (std::size_t row = 0; row < rows.size(); ++row) {
    double total = 0;
    for (Series& series : chart.series) {
      total += series.points[row].value;
      series.points[row].label.clear();
    }
    chart.series.back().points[row].label = format_time(total);
  }
}

}  // namespace

void devices(const Builder& builder, Chart& chart) {
  const Cells rows = best_rows(builder, chart);
  builder.set_value_axis(chart);
  const Facets facets = naming(builder, rows);
  for (const std::size_t cell : rows) {
    const double row = Builder::add_row(chart, cell_label(builder.analysis, cell, facets));
    builder.device_series(chart, cell).points.push_back(builder.point(cell, row));
  }
}

void distribution(const Builder& builder, Chart& chart) {
  constexpr std::size_t most_dots = 150;
  const Cells rows = best_rows(builder, chart);
  chart.form = ChartForm::strips;
  Builder untransferred = builder;
  untransferred.request.with_transfers = false;
  untransferred.set_value_axis(chart);
  const Facets facets = naming(builder, rows);
  for (const std::size_t cell : rows) {
    const double row = Builder::add_row(chart, cell_label(builder.analysis, cell, facets));
    // Evenly spaced quantiles keep the shape and both extremes.
    std::vector<double> samples = builder.analysis.cell(cell).samples_ns;
    std::ranges::sort(samples);
    const std::size_t dots = std::min(samples.size(), most_dots);
    ChartPoint point = builder.point(cell, row, 0, chart.value.unit);
    point.label.clear();
    Series& series = builder.device_series(chart, cell);
    for (std::size_t dot = 0; dot < dots; ++dot) {
      const double sample = samples[dots == 1 ? 0 : dot * (samples.size() - 1) / (dots - 1)];
      point.value = point.low = point.high = builder.in_metric(cell, sample);
      series.points.push_back(point);
    }
  }
}

void flag_effect(const Builder& builder, Chart& chart) {
  const Analysis& analysis = builder.analysis;
  std::vector<FlagEffect> effects = leading_flag_effects(analysis, builder.problem);
  std::ranges::stable_sort(effects, {}, [&](const FlagEffect& effect) {
    const Cell& cell = analysis.cell(effect.cell);
    return std::pair(cell.is_baseline(), std::string_view(cell.flag_set));
  });
  note_problem(builder, chart);
  const std::size_t unsound =
      std::erase_if(effects, [](const FlagEffect& effect) { return !effect.comparison; });
  if (unsound > 0)
    Builder::add_note(chart, std::to_string(unsound) + " left out for a wrong or doubtful output");
  Builder::limit(effects, most_rows, chart);
  chart.value = {.label = "Speed, relative to the plainest flags", .unit = Unit::ratio, .log = true};
  chart.higher_is_better = true;
  chart.bar_origin = 1;
  chart.guides.push_back({.position = 1, .label = "no change"});

  const Facets facets = facet::device | facet::flags | (analysis.varying(builder.problem) & facet::variant);
  for (const FlagEffect& effect : effects) {
    add_ratio_row(builder, chart, effect.cell, cell_label(analysis, effect.cell, facets), *effect.comparison);
    if (effect.comparison->verdict != Verdict::faster && effect.comparison->verdict != Verdict::slower) {
      builder.device_series(chart, effect.cell).points.back().label +=
          " " + std::string(to_string(effect.comparison->verdict));
    }
  }
}

void portability(const Builder& builder, Chart& chart) {
  std::vector<VariantBest> ranked = variant_bests(builder.analysis, builder.problem);
  if (std::ranges::all_of(ranked, [](const VariantBest& s) { return s.cell == s.device_best; })) return;
  note_problem(builder, chart);
  Builder::limit(ranked, most_rows, chart);
  chart.value = {"Speed, relative to the device's best variant", Unit::ratio};
  chart.higher_is_better = true;
  for (VariantBest& entry : ranked) {
    if (entry.cell == entry.device_best) entry.comparison.speed = {1, 1, 1};
    add_ratio_row(builder, chart, entry.cell,
                  cell_label(builder.analysis, entry.cell, facet::device | facet::variant), entry.comparison);
  }
}

void breakdown(const Builder& builder, Chart& chart) {
  const Cells rows = best_rows(builder, chart);
  stack(builder, chart, rows, naming(builder, rows),
        {{"Build",
          [](const Analysis& a, std::size_t i) { return a.cell(i).build ? a.cell(i).build->time_ns : 0; }},
         {"Upload", [](const Analysis& a, std::size_t i) { return a.cell(i).upload.time_ns; }},
         {"Launch", [](const Analysis& a, std::size_t i) { return a.cell(i).wall_ns - a.time(i).median; }},
         {"Kernel", [](const Analysis& a, std::size_t i) { return a.time(i).median; }},
         {"Download", [](const Analysis& a, std::size_t i) { return a.cell(i).download.time_ns; }}});
}

void launch_cost(const Builder& builder, Chart& chart) {
  Builder::add_note(chart, "one launch, from the enqueue call to the end of the wait");
  stack(builder, chart, builder.with_launch_costs(), facet::device,
        {{"Queued",
          [](const Analysis& a, std::size_t i) { return a.cell(i).launch_costs->queued_to_submitted_ns; }},
         {"Submitted",
          [](const Analysis& a, std::size_t i) { return a.cell(i).launch_costs->submitted_to_started_ns; }},
         {"Running",
          [](const Analysis& a, std::size_t i) { return a.cell(i).launch_costs->started_to_ended_ns; }},
         {"Host", [](const Analysis& a, std::size_t i) {
            const LaunchCosts& costs = *a.cell(i).launch_costs;
            return costs.overhead_ns() - costs.queued_to_submitted_ns - costs.submitted_to_started_ns;
          }}});
}

}  // namespace kl::charting
