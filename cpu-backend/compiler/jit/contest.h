#pragma once

#include <cstddef>
#include <optional>
#include <random>
#include <span>
#include <vector>

namespace kl::cpu {

/// Finds the fastest of several codes for one kernel from the times of real launches, which need not all do
/// the same work. In each round every entrant that is left gets one launch, in a random order, or else its
/// share of the same launches. Entrant 0 holds the title, and keeps it unless another is clearly faster.
class Contest {
public:
  /// `usual_time` is the holder's mean so far, or 0.
  explicit Contest(std::size_t entrants, bool shares_launches = false, double usual_time = 0);

  /// The entrants of this round, in order.
  std::span<const std::size_t> round() const { return round_; }

  /// Ends the round, given a time for each of its entrants in that order. Gives the winner once there is one.
  std::optional<std::size_t> finish_round(std::span<const double> times);

private:
  /// The entrant's time over the holder's in each round, in rising order.
  std::vector<double> ratios(std::size_t entrant) const;
  double total(std::size_t entrant) const;
  /// The total of the longest eighth of the entrant's launches.
  double peak(std::size_t entrant) const;
  double clearly_faster() const;
  bool has_lost(std::size_t entrant) const;
  bool has_won(std::size_t entrant) const;

  bool shares_launches_;
  double usual_time_;
  std::vector<std::size_t> round_;
  std::vector<std::vector<double>> times_;
  std::minstd_rand random_;
};

}  // namespace kl::cpu
