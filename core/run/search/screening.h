#pragma once

#include <map>
#include <string>

#include "core/run/launch/trial.h"

namespace kl {

/// Times the tries of one search, each for only as long as it takes to see whether it is a contender.
class Screening {
public:
  /// `budget_seconds` is that of a cell that is sampled in full.
  Screening(const Session& session, const Device& device, double budget_seconds)
      : timeout_seconds_(session.timeout_seconds),
        on_cpu_(device.type == DeviceType::cpu),
        budget_seconds_(budget_seconds) {}

  /// A finished try, of this run or an earlier one.
  void note(const Cell& cell);
  /// Of the fastest try with an answer; 0 before there is one.
  double best_ns() const { return best_ns_; }
  /// How long a launch may take before it is plainly hopeless.
  double patience_seconds() const;

  /// Starts the trial. One that outlasts the patience is skipped.
  void start(Trial& trial) const;
  /// Gives a running trial a few samples: its own, or those of an earlier one with the same code and launch.
  void sample(Trial& trial);

private:
  struct Samples {
    std::vector<double> kernel_ns;
    std::vector<int> turns;
    double wall_ns = 0;
  };

  double timeout_seconds_;
  bool on_cpu_;
  double budget_seconds_;
  double best_ns_ = 0;
  double best_round_trip_ns_ = 0;
  double longest_build_ns_ = 0;
  std::map<std::string, Samples> sampled_;  ///< By code and launch.
};

}  // namespace kl
