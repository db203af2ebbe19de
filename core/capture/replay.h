#pragma once

#include "core/capture/journal/journal.h"
#include "core/capture/recording.h"
#include "core/run/lab.h"

namespace kl {

/// What a replay needs of a capture's folder.
struct ReplayPlan {
  std::filesystem::path folder;  ///< The capture's.
  Capture captured;
  std::vector<journal::Replacement> replacements;
  std::vector<std::string> notes;  ///< Which values were taken, where an experiment has several.
};

/// `target` is a capture's folder, for all its experiments that were edited, or one kernel's folder in it,
/// which alone can have overrides. The edits' headers are copied into `scratch`. Throws Error for an edit
/// that no device builds, or that is no longer one launch.
ReplayPlan plan_replay(const std::filesystem::path& target, const Overrides& overrides,
                       const std::filesystem::path& scratch, Lab& lab, const std::stop_token& stop);

/// A sentence for each edit that did not replace all of its kernel's launches.
std::vector<std::string> edits_not_applied(const ReplayPlan& plan, const Capture& replayed);

}  // namespace kl
