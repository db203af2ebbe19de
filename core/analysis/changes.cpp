#include "core/analysis/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include <set>
#include "core/data/digest.h"
#include "core/model/doubts.h"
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

bool was_tried(const Cell& cell) {
  return cell.status != Status::skipped && cell.status != Status::cancelled;
}

bool is_broken(const Cell& cell) {
  return was_tried(cell) && !has_answer(cell);
}

/// `tried` names the experiments of which the new run tried any cell.
ChangeKind judge_status(const Cell* was, const Cell& now, const std::set<std::string>& tried) {
  const bool worked = was != nullptr && has_answer(*was);
  if (is_broken(now) && (was == nullptr || !is_broken(*was))) return ChangeKind::broken;
  // A run with no reference cannot pass for having had none before either.
  if (now.check.gap == Gap::reference_failed) return ChangeKind::broken;
  const bool was_lost = now.status == Status::cancelled || !tried.contains(now.experiment);
  if (tried.empty() || (worked && was_lost)) return ChangeKind::unmeasured;
  if (was == nullptr) return ChangeKind::added;
  if (is_broken(*was) && has_answer(now)) return ChangeKind::fixed;
  return was->status == now.status ? ChangeKind::unchanged : ChangeKind::status;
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

}  // namespace

std::string_view to_string(ChangeKind kind) {
  constexpr std::array names{"broken",         "output-changed", "unmeasured", "regression", "fixed", "gain",
                             "status-changed", "inconclusive",   "unchanged",  "removed",    "added"};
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
  const auto pairs = static_cast<double>(std::ranges::count_if(result.changes, &Change::matched));
  std::set<std::string> tried;
  for (const Change& change : result.changes) {
    if (change.new_cell && was_tried(after.cell(*change.new_cell)))
      tried.insert(after.cell(*change.new_cell).experiment);
  }

  // An alarm comes from one side of the interval only.
  const double confidence = 1 - std::min(false_alarm_rate, 2 * false_alarm_rate / std::max(pairs, 1.0));
  const double drift = before.results().started == after.results().started ? 0 : drift_between_runs;
  for (Change& change : result.changes) {
    if (!change.new_cell) continue;
    const Cell& now = after.cell(*change.new_cell);
    change.kind = judge_status(change.old_cell ? &before.cell(*change.old_cell) : nullptr, now, tried);
    if (!change.old_cell) continue;
    const Cell& was = before.cell(*change.old_cell);
    if (const std::optional<bool> same = same_answer(was.check.outputs, now.check.outputs))
      change.output_changed = !*same;
    if (has_answer(was) && has_answer(now) && change.output_changed.value_or(false)) {
      change.kind = ChangeKind::output_changed;
    } else if (before.sound(*change.old_cell) && after.sound(*change.new_cell)) {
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
  if (pairs == 0 && !result.alarming()) {
    throw Error(
        "the results have no cell in common: experiment, variant, parameters, device and flags must agree. "
        "To compare two different devices, name them with --old-device and --new-device");
  }

  return result;
}

}  // namespace kl
