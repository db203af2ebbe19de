#include "app/report/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/flag_effects.h"
#include "core/analysis/sweeps.h"
#include "core/presentation/marks.h"
#include "core/presentation/sentences/change_sentences.h"
#include "core/presentation/wording.h"
#include "core/support/units.h"

namespace kl::report {
namespace {

Table without_empty_columns(Table table) {
  for (auto column = std::ssize(table.columns) - 1; column >= 0; --column) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return !row[column].text.empty(); })) continue;
    table.columns.erase(table.columns.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

Entry device_entry(const Analysis& analysis, const std::string& id) {
  return {.text = id, .colour = analysis.colour(id)};
}

Entry time_entry(double nanoseconds) {
  return {nanoseconds > 0 ? format_time(nanoseconds) : ""};
}

Entry correctness_entry(const Analysis& analysis, std::size_t index) {
  const Tone tone = is_failure(analysis.cell(index).status) ? Tone::bad
                    : analysis.mark(index) == Mark::correct ? Tone::good
                                                            : Tone::muted;
  return {std::string(correctness(analysis, index)), tone};
}

Tone tone_of(Verdict verdict) {
  return verdict == Verdict::faster ? Tone::good : verdict == Verdict::slower ? Tone::bad : Tone::muted;
}

std::string error_text(const Cell& cell, double (Check::*measure)() const) {
  return cell.check.buffers.empty() ? "" : format_value((cell.check.*measure)(), Unit::none);
}

Entry error_change(const Cell& before, const Cell& after, double (Check::*measure)() const) {
  const std::string from = error_text(before, measure);
  const std::string to = error_text(after, measure);
  if (from.empty() || to.empty()) return {};
  return from == to ? Entry{to, Tone::muted} : Entry{from + " → " + to};
}

Entry code_entry(std::optional<bool> changed) {
  if (!changed) return {};
  return *changed ? Entry{"changed"} : Entry{"identical", Tone::muted};
}

}  // namespace

Table measurement_table(const Analysis& analysis, const Cells& cells) {
  Table table{{{"Problem"},
               {"Device"},
               {"Variant"},
               {"Flags"},
               {"Time", true},
               {"Rate", true},
               {"Against the fastest"},
               {"Output"},
               {"Worst error", true},
               {"Samples", true}}};
  const Facets varying = analysis.varying(cells);
  for (Cells& problem : analysis.group(cells, facet::problem)) {
    std::ranges::stable_sort(problem, {}, [&](std::size_t i) {
      return std::pair(!analysis.sound(i), analysis.timed(i) ? analysis.time(i).median : INFINITY);
    });
    double longest = 0;
    for (const std::size_t index : problem) longest = std::max(longest, analysis.time(index).median);

    for (const std::size_t index : problem) {
      const Cell& cell = analysis.cell(index);
      Entry time;
      Entry standing;
      if (analysis.timed(index)) {
        time = {describe(analysis.time(index)), Tone::plain, analysis.colour(cell.device),
                analysis.time(index).median / longest};
      }
      if (analysis.sound(index)) {
        const std::size_t winner = *analysis.winner(index);
        standing =
            winner == index ? Entry{"fastest", Tone::good} : Entry{describe(analysis.compare(index, winner))};
      } else if (cell.status == Status::skipped) {
        standing = {cell.message, Tone::muted};
      }
      table.rows.push_back(
          {{cell_label(analysis, index, varying & facet::problem)},
           device_entry(analysis, cell.device),
           {cell_label(analysis, index, facet::variant | facet::tuning | facet::units, " ")},
           {cell_label(analysis, index, varying & facet::flags)},
           time,
           {describe_rate(cell, analysis.time(index).median)},
           standing,
           correctness_entry(analysis, index),
           {error_text(cell, &Check::max_absolute)},
           {cell.samples_ns.empty() ? "" : format_count(static_cast<double>(cell.samples_ns.size()))}});
    }
  }
  return without_empty_columns(std::move(table));
}

Table overhead_table(const Analysis& analysis, const Cells& problem) {
  Table table{{{"Device"},
               {"Cell"},
               {"Build", true},
               {"First launch", true},
               {"Upload", true},
               {"Download", true},
               {"Kernel", true},
               {"Host clock", true}}};
  const Facets facets = (analysis.varying(problem) & ~facet::device) | facet::variant;
  for (const std::size_t index : analysis.fastest_by(problem, facet::device | facet::flags)) {
    const Cell& cell = analysis.cell(index);
    Entry build = time_entry(cell.build ? cell.build->time_ns : 0);
    if (cell.build && cell.build->cached) build.text += *cell.build->cached ? " cached" : " cold";
    table.rows.push_back({device_entry(analysis, cell.device),
                          {cell_label(analysis, index, facets, ", ")},
                          build,
                          time_entry(cell.first_launch_ns),
                          time_entry(cell.upload.time_ns),
                          time_entry(cell.download.time_ns),
                          time_entry(analysis.time(index).median),
                          time_entry(cell.wall_ns)});
  }
  return without_empty_columns(std::move(table));
}

Table flag_table(const Analysis& analysis, const Cells& problem) {
  Table table{{{"Device"},
               {"Variant"},
               {"Flags"},
               {"Instead of"},
               {"Effect"},
               {"Code"},
               {"Absolute error", true},
               {"Relative error", true},
               {"Ulp", true}}};
  for (const FlagEffect& effect : leading_flag_effects(analysis, problem)) {
    const Cell& cell = analysis.cell(effect.cell);
    const Cell& baseline = analysis.cell(effect.baseline);
    Entry outcome = correctness_entry(analysis, effect.cell);
    if (effect.comparison && !is_failure(cell.status))
      outcome = {describe(*effect.comparison), tone_of(effect.comparison->verdict)};
    table.rows.push_back(
        {device_entry(analysis, cell.device),
         {cell_label(analysis, effect.cell, facet::variant | facet::tuning | facet::units, " ")},
         {cell.flags},
         {baseline.flags},
         outcome,
         code_entry(effect.code_changed),
         error_change(baseline, cell, &Check::max_absolute),
         error_change(baseline, cell, &Check::max_relative),
         error_change(baseline, cell, &Check::max_ulp)});
  }
  return without_empty_columns(std::move(table));
}

Table scaling_table(const Analysis& analysis, const Cells& problem) {
  Table table{
      {{"Device"}, {"Variant"}, {"Cores", true}, {"Time", true}, {"Speed-up", true}, {"Efficiency", true}}};
  for (const auto& curve : scaling_curves(analysis, problem)) {
    for (const ScalingPoint& point : curve) {
      const Cell& cell = analysis.cell(point.cell);
      table.rows.push_back({device_entry(analysis, cell.device),
                            {cell.variant},
                            {std::to_string(point.units)},
                            {describe(analysis.time(point.cell))},
                            {format_ratio(point.speedup.value)},
                            {format_percent(point.efficiency), Tone::plain, analysis.colour(cell.device),
                             std::min(point.efficiency, 1.0)}});
    }
  }
  return table;
}

Table launch_table(const Analysis& analysis, const Cells& cells) {
  Table table{{{"Device"},
               {"First launch", true},
               {"Round trip", true},
               {"Enqueue call", true},
               {"Queued to submitted", true},
               {"Submitted to started", true},
               {"Started to ended", true},
               {"Overhead", true}}};
  for (const Cells& device : analysis.group(cells, facet::device)) {
    const auto measured = std::ranges::find_if(
        device, [&](std::size_t i) { return analysis.cell(i).launch_costs.has_value(); });
    if (measured == device.end()) continue;
    const Cell& cell = analysis.cell(*measured);
    const LaunchCosts& costs = *cell.launch_costs;
    auto& row = table.rows.emplace_back(1, device_entry(analysis, cell.device));
    for (const double time :
         {cell.first_launch_ns, costs.round_trip_ns, costs.enqueue_ns, costs.queued_to_submitted_ns,
          costs.submitted_to_started_ns, costs.started_to_ended_ns, costs.overhead_ns()}) {
      row.push_back({format_time(time)});
    }
  }
  return table;
}

Table machine_table(const Results& results) {
  Table table{{{"Machine"}, {"Processor"}, {"Threads", true}, {"Memory", true}, {"System"}, {"Kernel Lab"}}};
  for (const Machine& machine : results.machines) {
    table.rows.push_back({{machine.name},
                          {machine.cpu},
                          {std::to_string(machine.cpu_threads)},
                          {format_bytes(machine.memory_bytes)},
                          {machine.os},
                          {machine.lab_version}});
  }
  return without_empty_columns(std::move(table));
}

Table device_table(const Analysis& analysis) {
  Table table{{{"Device"},
               {"Name"},
               {"Type"},
               {"Platform"},
               {"Driver version"},
               {"Compute units", true},
               {"Memory", true},
               {"Measured peaks"},
               {"Price", true}}};
  for (const Device& device : analysis.results().devices) {
    table.rows.push_back({device_entry(analysis, device.id),
                          {device.unavailable.empty() ? device.name : device.unavailable},
                          {std::string(to_string(device.type))},
                          {device.platform},
                          {device.driver_version},
                          {device.compute_units > 0 ? std::to_string(device.compute_units) : ""},
                          {device.global_memory_bytes > 0 ? format_bytes(device.global_memory_bytes) : ""},
                          {device.peaks ? format_flops(device.peaks->flops_per_second) + ", " +
                                              format_bandwidth(device.peaks->bytes_per_second)
                                        : ""},
                          {device.price ? format_count(*device.price) : ""}});
  }
  return without_empty_columns(std::move(table));
}

Table change_table(const Analysis& before, const Analysis& after, const std::vector<Change>& changes) {
  const auto state = [](const Analysis& run, std::optional<std::size_t> cell) -> Entry {
    if (!cell) return {};
    return run.sound(*cell) ? Entry{describe(run.time(*cell))} : correctness_entry(run, *cell);
  };
  Table table{{{"Change"},
               {"Cell"},
               {"Old", true},
               {"New", true},
               {"New / old", true},
               {"Interval", true},
               {"Code"}}};
  for (const Change& change : changes) {
    const Tone tone = change.kind <= ChangeKind::regression ? Tone::bad
                      : change.kind <= ChangeKind::gain     ? Tone::good
                                                            : Tone::muted;
    table.rows.push_back({{std::string(to_string(change.kind)), tone},
                          {change_label(before, after, change)},
                          state(before, change.old_cell),
                          state(after, change.new_cell),
                          {change.time ? format_ratio(change.time->value) : ""},
                          {change.time ? describe_interval(*change.time) : ""},
                          code_entry(change.code_changed)});
  }
  return without_empty_columns(std::move(table));
}

}  // namespace kl::report
