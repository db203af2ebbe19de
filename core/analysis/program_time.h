#pragma once

#include <vector>

#include "core/model/capture.h"

/// Where a captured program's time went, and how it changed in a replay.
namespace kl {

struct Total {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  double time_ns = 0;
};

/// Uploads, downloads, copies on the device and mappings.
bool moves_data(Activity activity);

struct ProgramTime {
  enum class Bound { kernels, copies, launches };

  explicit ProgramTime(const Capture& capture);
  double device_ns() const { return kernels.time_ns + copies.time_ns; }

  Total kernels;
  Total copies;
  Bound bound = Bound::kernels;
};

/// The time in which any thread or process was at a build, or at capturing. Their sum counts overlaps twice.
double elapsed_ns(const Capture& capture, Activity activity);

/// One kernel in both runs, whichever devices they used.
struct KernelChange {
  const CapturedWork* before;
  const CapturedWork* after;

  /// Of one launch: above 1 is faster. 0 without both times.
  double speed() const;
};

std::vector<KernelChange> kernel_changes(const Capture& before, const Capture& after);

}  // namespace kl
