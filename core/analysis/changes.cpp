#include "core/analysis/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "core/analysis/answers.h"
#include "core/analysis/units.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr double false_alarm_rate = 0.05;
// Between runs a machine's clock rate and memory layout shift all samples alike, which no interval shows.
constexpr double drift_between_runs = 0.02;

// Disturbances only ever add time, so a real change moves the quickest samples as well as the median.
double quick_time(const Cell& cell) {
  return quantile(cell.samples_ns, 0.1);
}

ChangeKind judge_time(const Cell& before, const Cell& after, const Ratio& time, double threshold) {
  const double limit = 1 + threshold;
  const double quick = quick_time(after) / quick_time(before);
  if (time.value > limit)
    return time.low > 1 && quick > limit ? ChangeKind::regression : ChangeKind::inconclusive;
  if (time.value < 1 / limit)
    return time.high < 1 && quick < 1 / limit ? ChangeKind::gain : ChangeKind::inconclusive;
  return ChangeKind::unchanged;
}

ChangeKind judge_status(Status before, Status after) {
  if (before == after) return ChangeKind::unchanged;
  if (before == Status::ok && is_failure(after)) return ChangeKind::broken;
  if (is_failure(before) && after == Status::ok) return ChangeKind::fixed;
  return ChangeKind::status;
}

void require_device(const Analysis& run, const std::string& id, std::string_view which) {
  if (run.results().find_device(id)) return;
  std::vector<std::string> ids;
  for (const Device& device : run.results().devices) ids.push_back(device.id);
  throw Error(fmt::format("the {} results have no device '{}'{}", which, id, suggestion(id, ids)));
}

std::string key_without_device(const Cell& cell) {
  return Cell{.experiment = cell.experiment,
              .variant = cell.variant,
              .problem = cell.problem,
              .tuning = cell.tuning,
              .compute_units = cell.compute_units,
              .flags = cell.flags}
      .key();
}

std::vector<Change> match(const Results& before, const Results& after, const ChangeOptions& options) {
  const bool by_device = !options.old_device.empty();
  const auto key = [&](const Cell& cell) { return by_device ? key_without_device(cell) : cell.key(); };

  std::vector<Change> changes;
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t index = 0; index < before.cells.size(); ++index) {
    if (by_device && before.cells[index].device != options.old_device) continue;
    positions.emplace(key(before.cells[index]), changes.size());
    changes.push_back({.kind = ChangeKind::removed, .old_cell = index});
  }
  for (std::size_t index = 0; index < after.cells.size(); ++index) {
    if (by_device && after.cells[index].device != options.new_device) continue;
    if (const auto node = positions.extract(key(after.cells[index]))) {
      changes[node.mapped()].new_cell = index;
    } else {
      changes.push_back({.kind = ChangeKind::added, .new_cell = index});
    }
  }
  return changes;
}

bool matched(const Change& change) {
  return change.old_cell && change.new_cell;
}

// The differences between the runs themselves, which may be what changed the times.
void note_causes(const Results& before, const Results& after, const ChangeOptions& options,
                 Conclusions& out) {
  for (const Device& now : after.devices) {
    if (!options.new_device.empty() && now.id != options.new_device) continue;
    const Device* was = before.find_device(options.old_device.empty() ? now.id : options.old_device);
    if (!was) continue;
    if (was->driver_version != now.driver_version) {
      out.sentences.push_back(fmt::format("The driver went from {} {} to {} {}.", was->id,
                                          was->driver_version, now.id, now.driver_version));
    }
    if (was->id == now.id && (was->name != now.name || was->compute_units != now.compute_units)) {
      out.warnings.push_back(
          fmt::format("{} is not the same device: it was {} with {} compute units, and is {} with {}.",
                      now.id, was->name, was->compute_units, now.name, now.compute_units));
    }
  }
  std::vector<std::string> edited;
  for (const Experiment& now : after.experiments) {
    const Experiment* was = before.find_experiment(now.name);
    if (was && was->files != now.files) edited.push_back(now.name);
  }
  if (!edited.empty())
    out.sentences.push_back(fmt::format("The source of {} changed.", answers::listed(edited)));
}

}  // namespace

std::string_view to_string(ChangeKind kind) {
  constexpr std::array names{"broken",       "regression", "fixed",   "gain", "status-changed",
                             "inconclusive", "unchanged",  "removed", "added"};
  return names[static_cast<std::size_t>(kind)];
}

std::size_t Changes::count(ChangeKind kind) const {
  return std::ranges::count(changes, kind, &Change::kind);
}

Changes find_changes(const Analysis& before, const Analysis& after, const ChangeOptions& options) {
  if (!options.old_device.empty() || !options.new_device.empty()) {
    require_device(before, options.old_device, "old");
    require_device(after, options.new_device, "new");
  }
  Changes result{options, match(before.results(), after.results(), options)};
  const auto pairs = static_cast<double>(std::ranges::count_if(result.changes, matched));
  if (pairs == 0) {
    throw Error(
        "the results have no cell in common: experiment, variant, parameters, device and flags must agree. "
        "To compare two different devices, name them with --old-device and --new-device");
  }

  // An alarm comes from one side of the interval only.
  const double confidence = 1 - std::min(false_alarm_rate, 2 * false_alarm_rate / pairs);
  const double drift = before.results().started == after.results().started ? 0 : drift_between_runs;
  for (Change& change : result.changes) {
    if (!matched(change)) continue;
    const Cell& was = before.cell(*change.old_cell);
    const Cell& now = after.cell(*change.new_cell);
    change.kind = judge_status(was.status, now.status);
    if (before.sound(*change.old_cell) && after.sound(*change.new_cell)) {
      change.time = ratio(after.time(*change.new_cell), before.time(*change.old_cell), confidence, drift);
      change.kind = judge_time(was, now, *change.time, options.threshold);
    }
    if (was.build && now.build && !was.build->code_hash.empty() && !now.build->code_hash.empty()) {
      change.code_changed = was.build->code_hash != now.build->code_hash;
    }
  }
  std::ranges::stable_sort(result.changes, {}, [](const Change& change) {
    return std::pair(change.kind, change.time ? -std::abs(std::log(change.time->value)) : 0.0);
  });
  return result;
}

std::string change_label(const Analysis& before, const Analysis& after, const Change& change) {
  const Analysis& run = change.new_cell ? after : before;
  const std::size_t index = change.new_cell ? *change.new_cell : *change.old_cell;
  return run.cell(index).experiment + " · " + run.label(index, facet::all);
}

Conclusions conclude(const Analysis& before, const Analysis& after, const Changes& changes) {
  Conclusions out;
  const std::size_t pairs = std::ranges::count_if(changes.changes, matched);
  const std::string threshold = format_percent(changes.options.threshold);
  if (!changes.alarming()) {
    out.sentences.push_back(fmt::format(
        "No regression: no cell broke or clearly slowed by more than {} ({} compared).", threshold, pairs));
  }

  const auto report = [&](ChangeKind kind, const std::string& what) {
    const auto first = std::ranges::find(changes.changes, kind, &Change::kind);
    if (first == changes.changes.end()) return;
    const std::string detail =
        first->time ? fmt::format("from {} to {}", format_time(before.time(*first->old_cell).median),
                                  format_time(after.time(*first->new_cell).median))
                    : fmt::format("from {} to {}", to_string(before.cell(*first->old_cell).status),
                                  to_string(after.cell(*first->new_cell).status));
    const std::size_t count = changes.count(kind);
    out.sentences.push_back(fmt::format("{} of {} cells {}{} {} went {}.", count, pairs, what,
                                        count == 1    ? ":"
                                        : first->time ? "; most of all,"
                                                      : "; for one,",
                                        change_label(before, after, *first), detail));
  };
  report(ChangeKind::broken, "stopped working");
  report(ChangeKind::regression, "slowed by more than " + threshold);
  report(ChangeKind::fixed, "started working");
  report(ChangeKind::gain, "gained more than " + threshold);
  report(ChangeKind::status, "changed status otherwise");

  std::vector<double> ratios;
  for (const Change& change : changes.changes) {
    if (change.time) ratios.push_back(change.time->value);
  }
  if (ratios.size() > 1) {
    out.sentences.push_back(fmt::format("The new times are {} the old (geometric mean of {} cells).",
                                        format_ratio(geometric_mean(ratios)), ratios.size()));
  }
  note_causes(before.results(), after.results(), changes.options, out);

  if (const std::size_t count = changes.count(ChangeKind::inconclusive)) {
    out.warnings.push_back(
        fmt::format("{} of {} cells moved by more than {} but are too noisy to judge; run them again with a "
                    "larger budget.",
                    count, pairs, threshold));
  }
  if (pairs < changes.changes.size()) {
    out.warnings.push_back(
        fmt::format("Cells without a match: {} only in the old results, {} only in the new.",
                    changes.count(ChangeKind::removed), changes.count(ChangeKind::added)));
  }
  return out;
}

}  // namespace kl
