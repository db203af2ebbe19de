#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"

/// What changed between two runs, or between two drivers of one run.
namespace kl {

/// Most alarming first.
enum class ChangeKind {
  broken,          ///< It fails or gives no answer, and did not before.
  output_changed,  ///< It gives another answer, so its times are not compared.
  unmeasured,      ///< The new run was stopped before it, or ran nothing of its experiment.
  regression,      ///< Slower by more than the threshold.
  fixed,           ///< It failed, and is now ok.
  gain,            ///< Faster by more than the threshold.
  status,          ///< Another change of status, such as to skipped.
  inconclusive,    ///< The medians differ by more than the threshold, but noise could explain that.
  unchanged,
  removed,  ///< Only in the old run.
  added,    ///< Only in the new run.
};
std::string_view to_string(ChangeKind kind);

struct Change {
  ChangeKind kind = ChangeKind::unchanged;
  std::optional<std::size_t> old_cell;
  std::optional<std::size_t> new_cell;
  std::optional<Ratio> time;           ///< New over old, when both are sound and give the same answer.
  std::optional<bool> output_changed;  ///< Empty when either has no record of its outputs.
  std::optional<bool> code_changed;    ///< Empty when a driver shows no code.

  bool matched() const { return old_cell && new_cell; }
};

struct ChangeOptions {
  double threshold = 0.10;  ///< The fraction by which a time must move to count.
  /// Both or neither: compares one device of the old run with one of the new, and leaves out the others.
  std::string old_device;
  std::string new_device;
};

struct Changes {
  ChangeOptions options;
  std::vector<Change> changes;  ///< By kind, then largest first.

  std::size_t count(ChangeKind kind) const;
  bool alarming() const { return !changes.empty() && changes.front().kind <= ChangeKind::regression; }
};

/// Matches cells by experiment, variant, parameters, device and flags. The chance of any false alarm is held
/// down over the whole comparison, not cell by cell. Throws Error when a device is unknown or nothing
/// matches and nothing is amiss.
Changes find_changes(const Analysis& before, const Analysis& after, const ChangeOptions& options = {});

}  // namespace kl
