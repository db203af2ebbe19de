#pragma once

#include <optional>
#include <vector>

#include "core/analysis/analysis.h"

/// How well one way of writing or launching a kernel carries over between OpenCL devices. Native baselines
/// take no part.
namespace kl {

Cells kernels_only(const Analysis& analysis, Cells cells);

/// A variant's best cell on a device, against that device's best.
struct VariantBest {
  std::size_t cell = 0;
  std::size_t device_best = 0;
  Comparison comparison;
};

/// By device, and fastest first within each.
std::vector<VariantBest> variant_bests(const Analysis& analysis, const Cells& problem);

/// The one choice of variant, tuning values and flags to ship for all devices.
struct Compromise {
  Cells cells;               ///< That choice on each device.
  double mean_slowdown = 1;  ///< The geometric mean of its time over each device's best.
  double worst_slowdown = 1;
  std::size_t worst_cell = 0;
};

/// Empty when fewer than two devices ran, or no choice ran correctly on all of them.
std::optional<Compromise> best_for_all(const Analysis& analysis, const Cells& problem);

}  // namespace kl
