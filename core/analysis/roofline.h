#pragma once

#include <vector>

#include "core/analysis/analysis.h"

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

struct ValueForMoney {
  std::size_t cell = 0;
  double price = 0;
  double relative = 0;  ///< Speed per unit of price, where the best value is 1.
};

/// The best cell of each device that has a price, best value first.
std::vector<ValueForMoney> speed_per_cost(const Analysis& analysis, const Cells& problem);

}  // namespace kl
