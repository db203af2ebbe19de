#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"

/// What happens along one parameter: problem size, or the number of cores.
namespace kl {

inline constexpr std::string_view units_parameter = "compute_units";

/// The swept parameters that `cells` have, those with most values first. `kinds` is any of facet::problem,
/// facet::tuning and facet::units.
std::vector<std::string> parameters_of(const Analysis& analysis, const Cells& cells, Facets kinds);

/// The cells of `model`'s experiment that solve its problem, but for any value of the `free` parameters.
Cells along(const Analysis& analysis, std::size_t model, const std::vector<std::string>& free);

struct ScalingPoint {
  std::size_t cell = 0;
  int units = 0;
  Ratio speedup;          ///< Over the curve's first point.
  double efficiency = 0;  ///< The speed-up over the growth in cores.
};

/// For each device and variant that ran on several core counts, its best launch's points, by core count.
std::vector<std::vector<ScalingPoint>> scaling_curves(const Analysis& analysis, const Cells& problem);

/// Where one device overtakes its rivals as the problem grows.
struct Crossover {
  enum class Outcome { always, from, never };

  std::string device;
  std::string rival;  ///< The best of the others, at the last size where it wins or else at the largest.
  std::string parameter;
  bool with_transfers = false;
  Outcome outcome = Outcome::never;
  /// For `from`, the measured sizes on each side of the last crossing; otherwise the whole range.
  double below = 0;
  double above = 0;
  double size = 0;         ///< For `from`, interpolated between them.
  double final_speed = 0;  ///< The device's speed over its rivals' at the largest size.
};

/// Each GPU or accelerator against the best CPU device or baseline. Without one, the winner of the largest
/// size against the other devices. Empty when no problem parameter is swept.
std::vector<Crossover> crossovers(const Analysis& analysis, std::string_view experiment, bool with_transfers);

}  // namespace kl
