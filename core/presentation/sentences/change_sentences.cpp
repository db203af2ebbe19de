#include "core/presentation/sentences/change_sentences.h"

#include <fmt/format.h>
#include <algorithm>
#include "core/analysis/launch_changes.h"
#include "core/presentation/marks.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {

namespace {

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
  if (!edited.empty()) out.sentences.push_back(fmt::format("The source of {} changed.", listed(edited)));
}

}  // namespace

std::string change_label(const Analysis& before, const Analysis& after, const Change& change) {
  const Analysis& run = change.new_cell ? after : before;
  const std::size_t index = change.new_cell ? *change.new_cell : *change.old_cell;
  return run.cell(index).experiment + " · " + cell_label(run, index, facet::all);
}

Conclusions conclude(const Analysis& before, const Analysis& after, const Changes& changes) {
  Conclusions out;
  const std::size_t pairs = std::ranges::count_if(changes.changes, &Change::matched);
  const std::string threshold = format_percent(changes.options.threshold);
  if (!changes.alarming()) {
    out.sentences.push_back(fmt::format(
        "No regression: no cell broke or clearly slowed by more than {} ({} compared).", threshold, pairs));
  }

  const auto report = [&](ChangeKind kind, const std::string& what) {
    const auto first = std::ranges::find(changes.changes, kind, &Change::kind);
    if (first == changes.changes.end()) return;
    std::string detail;
    if (first->time) {
      detail = fmt::format(" went from {} to {}", format_time(before.time(*first->old_cell).median),
                           format_time(after.time(*first->new_cell).median));
    } else if (kind != ChangeKind::output_changed) {
      const Cell& now = after.cell(*first->new_cell);
      const std::string_view state = now.check.gap == Gap::reference_failed
                                         ? "a failed reference"
                                         : correctness(after, *first->new_cell);
      detail = fmt::format(" went from {} to {}",
                           first->old_cell ? correctness(before, *first->old_cell) : "absent", state);
    }
    const std::size_t count = changes.count(kind);
    const char* lead = count == 1 ? ":" : first->time ? "; most of all," : "; for one,";
    const std::string share =
        fmt::format("{} of {} cells", count, changes.changes.size() - changes.count(ChangeKind::removed));
    const std::string summary =
        kind == ChangeKind::output_changed ? "The output changed in " + share + what : share + " " + what;
    out.sentences.push_back(
        fmt::format("{}{} {}{}.", summary, lead, change_label(before, after, *first), detail));
  };
  report(ChangeKind::output_changed, ", whose times are therefore not compared");
  report(ChangeKind::broken, "stopped working");
  report(ChangeKind::unmeasured, "were not measured");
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
  std::vector<std::string> differences;
  for (const LaunchChange& launch : find_launch_changes(before.results(), after.results(), changes))
    differences.push_back(
        fmt::format("in {}, {} went from {} to {}", launch.experiment, launch.what, launch.was, launch.now));
  if (!differences.empty()) out.warnings.push_back("The launches differ: " + listed(differences) + ".");
  if (std::ranges::any_of(changes.changes,
                          [](const Change& change) { return change.time && !change.output_changed; })) {
    out.warnings.emplace_back(
        "Whether the output changed is unknown, since one run has no record of its outputs; run it again.");
  }

  if (const std::size_t count = changes.count(ChangeKind::inconclusive)) {
    out.warnings.push_back(
        fmt::format("{} of {} cells moved by more than {} but are too noisy to judge; run them again with a "
                    "larger budget.",
                    count, pairs, threshold));
  }
  if (pairs < changes.changes.size()) {
    out.warnings.push_back(
        fmt::format("Cells without a match: {} only in the old results, {} only in the new.",
                    changes.count(ChangeKind::removed),
                    changes.changes.size() - pairs - changes.count(ChangeKind::removed)));
  }
  return out;
}

}  // namespace kl
