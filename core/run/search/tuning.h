#pragma once

#include <map>
#include <string>
#include <vector>

#include <set>
#include "core/run/launch/trial.h"
#include "core/stats/estimate.h"

namespace kl {

/// The contests of one problem's sweep: cells that differ only in their tuning values.
class Tuning {
public:
  /// Records a cell, first as planned and again when it is finished.
  void enter(std::size_t index, const Cell& cell);

  /// Whether the trial is surely far slower than a finished rival or one of `trials`.
  bool hopeless(const Trial& trial, const std::vector<Trial*>& trials) const;
  /// The few best of each contest that has no clear winner. Small contests are settled already, unless their
  /// cells were `measured_apart`.
  std::vector<std::size_t> finalists(bool measured_apart) const;
  /// Dropped cells that seem faster than every fully sampled rival, as when the rival proves wrong or lucky.
  /// Each comes with the best of those rivals.
  std::vector<std::size_t> dropped_too_soon() const;

private:
  struct Contest {
    std::map<std::size_t, Estimate> entries;  ///< All zero without a sound result.
    std::set<std::size_t> dropped;
    double best_high = 0;
  };
  std::map<std::string, Contest> contests_;
};

}  // namespace kl
