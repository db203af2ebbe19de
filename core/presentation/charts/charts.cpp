#include "core/presentation/charts/charts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "core/analysis/roofline.h"
#include "core/analysis/sweeps.h"
#include "core/presentation/charts/chart_builder.h"
#include "core/presentation/marks.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"

namespace kl {
namespace charting {

void Builder::set_value_axis(Chart& chart) const {
  switch (request.metric) {
    case Metric::time:
      chart.value = {request.with_transfers ? "Time with transfers" : "Kernel time", Unit::nanoseconds};
      break;
    case Metric::flops:
      chart.value = {"Arithmetic rate", Unit::flops_per_second};
      break;
    case Metric::bandwidth:
      chart.value = {"Bandwidth", Unit::bytes_per_second};
      break;
  }
  chart.higher_is_better = request.metric != Metric::time;
  if (request.with_transfers) add_note(chart, "with transfers");
}

double Builder::in_metric(std::size_t cell, double nanoseconds) const {
  if (request.metric == Metric::time) return nanoseconds;
  const Cell& of = analysis.cell(cell);
  const double work = (request.metric == Metric::flops ? of.flops : of.bytes).value_or(0);
  return nanoseconds > 0 ? work / nanoseconds * 1e9 : 0;
}

ChartPoint Builder::point(std::size_t cell, double key, double value, Unit unit) const {
  ChartPoint point{.key = key, .value = value, .low = value, .high = value, .cell = cell};
  // A cell that is still being measured has done nothing wrong.
  point.doubtful = !analysis.sound(cell) && analysis.cell(cell).status != Status::cancelled;
  point.label = format_value(value, unit);
  const std::string rate = describe_rate(analysis, cell);
  std::vector<std::string> lines = cell_warnings(analysis, cell);
  lines.insert(lines.begin(), {cell_label(analysis, cell, facet::all),
                               describe(analysis.time(cell)) + (rate.empty() ? "" : ", " + rate) + ", " +
                                   mark_entry(analysis, cell).text,
                               explain_mark(analysis, cell)});
  std::erase(lines, "");
  point.tooltip = join(lines, "\n");
  return point;
}

ChartPoint Builder::point(std::size_t cell, double key) const {
  const Estimate& time = analysis.time(cell);
  const double extra = request.with_transfers ? analysis.time_with_transfers(cell) - time.median : 0;
  constexpr std::array units{Unit::nanoseconds, Unit::flops_per_second, Unit::bytes_per_second};
  ChartPoint result =
      point(cell, key, in_metric(cell, time.median + extra), units[static_cast<std::size_t>(request.metric)]);
  if (time.low > 0 && std::isfinite(time.high)) {
    std::tie(result.low, result.high) =
        std::minmax({in_metric(cell, time.low + extra), in_metric(cell, time.high + extra)});
  }
  return result;
}

Cells Builder::representatives(const Cells& cells, Facets facets) const {
  Cells chosen;
  for (const Cells& members : analysis.group(cells, facets))
    chosen.push_back(analysis.fastest(members).value_or(members.front()));
  return analysis.best_first(std::move(chosen));
}

Series& Builder::device_series(Chart& chart, std::size_t cell) const {
  const std::string& device = analysis.cell(cell).device;
  const auto found = std::ranges::find(chart.series, device, &Series::name);
  return found != chart.series.end() ? *found : add_series(chart, cell, device);
}

Series& Builder::add_series(Chart& chart, std::size_t cell, std::string name) const {
  const Colour colour = device_colour(analysis, cell);
  const std::size_t pattern = std::ranges::count(chart.series, colour, &Series::colour);
  return chart.series.emplace_back(Series{.name = std::move(name), .colour = colour, .pattern = pattern});
}

double Builder::add_row(Chart& chart, std::string label) {
  chart.key.categories.push_back(std::move(label));
  return static_cast<double>(chart.key.categories.size() - 1);
}

void Builder::add_note(Chart& chart, const std::string& note) {
  if (!note.empty()) chart.subtitle += (chart.subtitle.empty() ? "" : "; ") + note;
}

Cells Builder::with_launch_costs() const {
  return launch_cost_cells(analysis, analysis.cells_of(request.experiment));
}

}  // namespace charting

namespace {

struct Recipe {
  ChartKind kind;
  std::string_view name;
  void (*build)(const charting::Builder&, Chart&);
  std::string_view how_to_fill;
};

constexpr std::string_view run_first = "Run the experiment to fill this chart.";
constexpr std::string_view measure_launches = "Set launch_costs = true under [measure], and run again.";

// In the order of suitable_charts().
constexpr std::array<Recipe, 12> recipes{{
    {ChartKind::devices, "Device comparison", charting::devices, run_first},
    {ChartKind::flag_effect, "Flag effect", charting::flag_effect, "Add a second flag set, and run again."},
    {ChartKind::sweep, "Sweep", charting::sweep, "Give a parameter several values, and run again."},
    {ChartKind::heat_map, "Heat map", charting::heat_map,
     "Give two parameters several values each, and run again."},
    {ChartKind::portability, "Variants by device", charting::portability,
     "Add a second variant, and run again."},
    {ChartKind::scaling, "Core scaling", charting::scaling,
     "Set compute_units = \"sweep\" under [measure], and run on a CPU."},
    {ChartKind::roofline, "Roofline", charting::roofline,
     "State flops and bytes under [work], set peaks = true under [measure], and run again."},
    {ChartKind::launch_cost, "Launch cost", charting::launch_cost, measure_launches},
    {ChartKind::launch_rate, "Launch rate", charting::launch_rate, measure_launches},
    {ChartKind::transfers, "Transfer bandwidth", charting::transfers, measure_launches},
    {ChartKind::distribution, "Sample distribution", charting::distribution, run_first},
    {ChartKind::breakdown, "Time breakdown", charting::breakdown, run_first},
}};

const Recipe& recipe_for(ChartKind kind) {
  return *std::ranges::find(recipes, kind, &Recipe::kind);
}

std::vector<ChartKind> answering_charts(Question question) {
  switch (question) {
    case Question::flags:
      return {ChartKind::flag_effect};
    case Question::scaling:
      return {ChartKind::scaling};
    case Question::launch_cost:
      return {ChartKind::launch_cost, ChartKind::launch_rate, ChartKind::transfers};
    case Question::crossover:
      return {ChartKind::sweep};
    case Question::roofline:
      return {ChartKind::roofline};
    case Question::portability:
      return {ChartKind::portability};
    case Question::tuning:
      return {ChartKind::heat_map, ChartKind::sweep};
    case Question::devices:
    case Question::native:
    case Question::regression:
      break;
  }
  return {ChartKind::devices};
}

std::optional<charting::Builder> settle(const Analysis& analysis, ChartRequest request) {
  const auto& cells = analysis.results().cells;
  const bool focused = request.focus && *request.focus < cells.size() &&
                       cells[*request.focus].experiment == request.experiment;
  Cells problem =
      focused ? analysis.matching(analysis.cells_of(request.experiment), *request.focus, facet::problem)
              : analysis.main_problem(request.experiment);
  std::erase_if(problem, [&](std::size_t cell) { return !analysis.timed(cell); });
  if (problem.empty()) return std::nullopt;

  const std::size_t focus = focused ? *request.focus : analysis.fastest(problem).value_or(problem.front());
  const Cell& cell = cells[focus];
  if ((request.metric == Metric::flops ? cell.flops : cell.bytes).value_or(0) <= 0)
    request.metric = Metric::time;
  return charting::Builder{analysis, std::move(request), focus, std::move(problem)};
}

// The subtitle counts the marks of the cells on show. Where they differ, each label carries its own.
void show_marks(const Analysis& analysis, Chart& chart) {
  std::map<std::string_view, std::set<std::size_t>> cells_by_mark;
  for (const Series& series : chart.series) {
    for (const ChartPoint& point : series.points) {
      if (point.cell && analysis.cell(*point.cell).status != Status::cancelled)
        cells_by_mark[correctness(analysis, *point.cell)].insert(*point.cell);
    }
  }
  std::vector<std::string> counts;
  counts.reserve(cells_by_mark.size());
  for (const auto& [word, cells] : cells_by_mark)
    counts.push_back(std::to_string(cells.size()) + " " + std::string(word));
  if (!counts.empty()) charting::Builder::add_note(chart, "outputs: " + join(counts, ", "));

  for (Series& series : chart.series) {
    for (ChartPoint& point : series.points) {
      if (!point.cell || point.label.empty() || (counts.size() < 2 && !point.doubtful)) continue;
      const bool ticked = analysis.mark(*point.cell) == Mark::correct;
      point.label += ticked ? " ✓" : " (" + std::string(correctness(analysis, *point.cell)) + ")";
    }
  }
}

bool spans_widely(const Chart& chart) {
  constexpr double widest_linear_range = 30;
  double least = INFINITY;
  double most = 0;
  for (const Series& series : chart.series) {
    for (const ChartPoint& point : series.points) {
      if (point.value > 0) least = std::min(least, point.value);
      most = std::max(most, point.value);
    }
  }
  return most > widest_linear_range * least;
}

}  // namespace

std::string_view chart_name(ChartKind kind) {
  return recipe_for(kind).name;
}

std::vector<ChartRequest> suitable_charts(const Analysis& analysis, std::string_view experiment) {
  const auto builder = settle(analysis, {.experiment = std::string(experiment)});
  if (!builder) return {};
  const Experiment* definition = analysis.results().find_experiment(experiment);
  const Question question = definition ? definition->question : Question::devices;

  std::vector<ChartKind> kinds = answering_charts(question);
  for (const Recipe& recipe : recipes) {
    if (std::ranges::find(kinds, recipe.kind) == kinds.end()) kinds.push_back(recipe.kind);
  }
  std::vector<ChartRequest> requests;
  for (const ChartKind kind : kinds) {
    Chart chart;
    recipe_for(kind).build(*builder, chart);
    if (chart.series.empty()) continue;
    requests.push_back({.kind = kind, .experiment = std::string(experiment)});
    if (kind == ChartKind::sweep && question == Question::crossover) {
      requests.push_back({.kind = kind, .experiment = std::string(experiment), .with_transfers = true});
    }
  }
  return requests;
}

Chart make_chart(const Analysis& analysis, const ChartRequest& request) {
  const Recipe& recipe = recipe_for(request.kind);
  Chart chart{.kind = request.kind, .title = request.experiment + ": " + std::string(recipe.name)};
  const auto builder = settle(analysis, request);
  if (builder) recipe.build(*builder, chart);
  if (chart.series.empty()) chart.subtitle = builder ? recipe.how_to_fill : run_first;
  if (chart.form == ChartForm::lines) {
    // Labels would cover each other where lines meet; the tooltips have the figures.
    for (Series& series : chart.series) {
      for (ChartPoint& point : series.points) point.label.clear();
    }
  }
  show_marks(analysis, chart);
  if (chart.form != ChartForm::stacked_bars && spans_widely(chart)) chart.value.log = true;
  return chart;
}

}  // namespace kl
