#pragma once

#include <optional>
#include <vector>

#include "cpu-backend/runtime/kernel_run.h"
#include "cpu-backend/watch/run/observer.h"

namespace kl::cpu::watch {

/// What all threads saw.
struct Outcome {
  std::uint64_t watched_groups = 0;  ///< to their ends
  double seconds = 0;
  Findings findings;
  std::uint64_t unjudged = 0;  ///< see `RaceDetector::unjudged`
  std::vector<Reach> reaches;
  std::optional<Event> writer;
  std::optional<GpuCounts> counts;
  std::optional<Footprint> footprint;
  std::optional<Tracer> tracer;
};

/// Runs the launch's work-groups until its time is spent: the first and the last, and then others from all
/// over the launch. A trace runs only the group of its work-item.
Outcome run_watched(const Layout& layout, ThreadTeam& team, const CodeOptions& options);

/// What a GPU's driver would choose for a launch that names no local size.
Extent usual_local_size(const NdRange& range);

}  // namespace kl::cpu::watch
