#pragma once

#include <optional>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/support/units.h"

namespace kl {

/// A cell under its device's measured roofs.
struct RooflinePoint {
  std::size_t cell = 0;
  double intensity = 0;  ///< Operations per byte.
  double flops_per_second = 0;
  double peak_flops_per_second = 0;  ///< For doubles, if the experiment's buffers hold them.
  double peak_bytes_per_second = 0;

  bool memory_bound() const { return intensity * peak_bytes_per_second < peak_flops_per_second; }
  double roof() const { return memory_bound() ? intensity * peak_bytes_per_second : peak_flops_per_second; }
};

/// The best cell of each device, variant and problem that has both counts, on a device with peaks.
std::vector<RooflinePoint> roofline_points(const Analysis& analysis, const Cells& cells);

/// A rate that the cell's device cannot reach, so that its time or its counts must be wrong.
struct ExcessRate {
  Unit unit = Unit::flops_per_second;
  double rate = 0;
  double limit = 0;
  bool measured = false;  ///< The limit is the device's measured peak, not a bound from its figures.
};

std::optional<ExcessRate> excess_rate(const Analysis& analysis, std::size_t index);

/// For each device, the first of `cells` whose launch costs were measured.
Cells launch_cost_cells(const Analysis& analysis, Cells cells);

struct ValueForMoney {
  std::size_t cell = 0;
  double price = 0;
  double relative = 0;  ///< Speed per unit of price, where the best value is 1.
};

/// The best cell of each device that has a price, best value first.
std::vector<ValueForMoney> speed_per_cost(const Analysis& analysis, const Cells& problem);

}  // namespace kl
