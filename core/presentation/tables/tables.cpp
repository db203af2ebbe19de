#include "core/presentation/tables/tables.h"

#include <algorithm>

#include "core/analysis/flag_effects.h"
#include "core/analysis/sweeps.h"
#include "core/presentation/marks.h"
#include "core/presentation/sentences/change_sentences.h"
#include "core/presentation/wording.h"
#include "core/support/units.h"

namespace kl {
namespace {

Entry device_entry(const Analysis& analysis, const std::string& id) {
  return {.text = id, .colour = device_colour(analysis.results().devices, id)};
}

Tone tone_of(Verdict verdict) {
  if (verdict == Verdict::faster) return Tone::good;
  return verdict == Verdict::slower ? Tone::bad : Tone::muted;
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
    table.rows.push_back({device_entry(analysis, cell.device),
                          {cell_label(analysis, index, facets, ", ")},
                          {cell.build ? describe_build_time(*cell.build) : ""},
                          {describe_time(cell.first_launch_ns)},
                          {describe_time(cell.upload.time_ns)},
                          {describe_time(cell.download.time_ns)},
                          {describe_time(analysis.time(index).median)},
                          {describe_time(cell.wall_ns)}});
  }
  return without_empty_columns(std::move(table));
}

Table flag_table(const Analysis& analysis, const Cells& problem) {
  Table table{{{"Device"},
               {"Variant"},
               {"Flags"},
               {"Instead of"},
               {"Effect"},
               {"Output"},
               {"Code"},
               {"Absolute error", true},
               {"Relative error", true},
               {"Ulp", true}}};
  for (const FlagEffect& effect : leading_flag_effects(analysis, problem)) {
    const Cell& cell = analysis.cell(effect.cell);
    const Cell& baseline = analysis.cell(effect.baseline);
    Entry speed;
    if (effect.comparison) speed = {describe(*effect.comparison), tone_of(effect.comparison->verdict)};
    table.rows.push_back(
        {device_entry(analysis, cell.device),
         {cell_label(analysis, effect.cell, facet::variant | facet::tuning | facet::units, " ")},
         {cell.flags},
         {baseline.flags},
         speed,
         mark_entry(analysis, effect.cell),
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
                            {format_percent(point.efficiency), Tone::plain,
                             device_colour(analysis, point.cell), std::min(point.efficiency, 1.0)}});
    }
  }
  return table;
}

Table launch_table(const Analysis& analysis, const Cells& cells) {
  Table table{{{"Launch costs"},
               {"First", true},
               {"Round trip", true},
               {"Enqueue", true},
               {"Queued", true},
               {"Submitted", true},
               {"Running", true},
               {"Overhead", true},
               {"Best rate", true},
               {"Upload", true},
               {"Download", true}}};
  const Facets facets = facet::device | (analysis.varying(cells) & (facet::variant | facet::problem));
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    if (!cell.launch_costs) continue;
    const LaunchCosts& costs = *cell.launch_costs;
    std::vector<Entry>& row = table.rows.emplace_back();
    row.push_back({cell_label(analysis, index, facets), Tone::plain, device_colour(analysis, index)});
    for (const double time :
         {cell.first_launch_ns, costs.round_trip_ns, costs.enqueue_ns, costs.queued_to_submitted_ns,
          costs.submitted_to_started_ns, costs.started_to_ended_ns, costs.overhead_ns()}) {
      row.push_back({format_time(time)});
    }
    const auto best = std::ranges::max_element(costs.rates, {}, &LaunchRate::per_second);
    row.push_back({best == costs.rates.end() ? "" : format_number(best->per_second) + "/s"});
    for (const std::vector<Transfer>* by_size : {&costs.uploads, &costs.downloads})
      row.push_back({by_size->empty() ? "" : describe_bandwidth(by_size->back())});
  }
  return without_empty_columns(std::move(table));
}

Table machine_table(const Results& results) {
  Table table{{{"Machine"}, {"Processor"}, {"Threads", true}, {"Memory", true}, {"System"}, {"Kernel Lab"}}};
  for (const Machine& machine : results.machines) {
    table.add_plain_row({machine.name, machine.cpu, std::to_string(machine.cpu_threads),
                         format_bytes(machine.memory_bytes), machine.os, machine.lab_version});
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
    return run.sound(*cell) ? Entry{describe(run.time(*cell))} : mark_entry(run, *cell);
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

}  // namespace kl
