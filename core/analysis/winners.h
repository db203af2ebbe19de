#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/portability.h"

/// What tuning found. Native baselines take no part.
namespace kl {

/// Of one problem on one device.
struct Winner {
  std::size_t cell = 0;
  std::size_t start = 0;  ///< The first cell that fitted the device, which may have failed.
  Cells tried;
};

/// By problem and then by device. A device that has no sound cell has none.
std::vector<Winner> find_winners(const Analysis& analysis, std::string_view experiment);

/// For each problem that has one, the best setting for all devices, among those measured in full if any is.
std::vector<Compromise> find_compromises(const Analysis& analysis, std::string_view experiment);

/// The winner on a sound cell's device, for its problem.
std::size_t best_rival(const Analysis& analysis, std::size_t index);

/// Whether the experiment's cells were chosen by a search.
bool was_searched(const Analysis& analysis, std::string_view experiment);

/// How much one parameter matters among the tries of the winner's variant.
struct Influence {
  std::string parameter;  ///< Empty for the flag sets.
  /// Its worst value's time over its best's, with all else as in one of the fastest tries. It is estimated,
  /// since a search tries few such pairs. 0 when only one value worked.
  double ratio = 1;
  Cells as_good;       ///< The best try of each other value that came within 5% of the winner's time.
  Cells never_worked;  ///< A try of each value that failed every time, and twice unless all others did.
};

/// Of the parameters that were varied, the greatest first.
std::vector<Influence> find_influences(const Analysis& analysis, const Winner& winner);

}  // namespace kl
