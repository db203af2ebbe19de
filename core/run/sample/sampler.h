#pragma once

#include <functional>
#include <vector>

#include "core/run/launch/trial.h"

namespace kl {

struct Sampling {
  double budget_seconds = 0;  ///< For each cell.
  double precision = 0;
  /// Asked after each round. A cell for which it says yes is sampled no further.
  std::function<bool(Trial&)> hopeless;
  /// Called now and then between turns, with how far the cell is.
  std::function<void(Trial&, double fraction)> progress;
};

/// Has the trials take turns, in a new order each round, until all their medians are tight or their budgets
/// are spent. Trials on different machines are sampled at the same time.
void sample_in_rounds(const std::vector<Trial*>& trials, const Sampling& sampling);

}  // namespace kl
