#include "cpu-backend/compiler/jit/contest.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace kl::cpu {
namespace {

// Ratios to the holder's time.
constexpr double ruinous = 3;
constexpr double hopeless = 1.5;
constexpr double far_slower = 1.25;
constexpr double faster_by_turns = 0.93;
/// Entrants that share launches also share the machine's drift.
constexpr double faster_side_by_side = 0.96;
constexpr double far_faster = 0.8;
/// Launches whose times differ by less than this, as on a busy machine, are taken to do the same work.
constexpr double steady_spread = 1.8;

constexpr std::size_t steady_rounds = 3;
/// Launches of unequal work, such as the levels of a search, need many more for a fair sample.
constexpr std::size_t telling_rounds = 12;
constexpr std::size_t most_rounds = 48;
/// Entrants that share launches but lead by turns are judged by their totals after these.
constexpr std::size_t most_shared_rounds = 8;
/// One in this many of those rounds may go against the verdict.
constexpr std::size_t stray_share = 5;

bool is_steady(const std::vector<double>& times) {
  const auto [least, most] = std::ranges::minmax(times);
  return times.size() > 1 && most < steady_spread * least;
}

bool is_steady_but_for_a_stall(std::vector<double> times) {
  times.erase(std::ranges::max_element(times));
  return is_steady(times);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-random-generator-seed): the order only has to be unrelated to the launches.
Contest::Contest(std::size_t entrants, bool shares_launches, double usual_time)
    : shares_launches_(shares_launches), usual_time_(usual_time), round_(entrants), times_(entrants) {
  std::iota(round_.begin(), round_.end(), 0);
}

std::vector<double> Contest::ratios(std::size_t entrant) const {
  std::vector<double> ratios(times_[entrant].size());
  std::ranges::transform(times_[entrant], times_.front(), ratios.begin(), std::divides{});
  std::ranges::sort(ratios);
  return ratios;
}

double Contest::total(std::size_t entrant) const {
  return std::reduce(times_[entrant].begin(), times_[entrant].end());
}

double Contest::peak(std::size_t entrant) const {
  constexpr std::size_t share = 8;
  std::vector<double> longest(times_[entrant].size() / share + 1);
  std::ranges::partial_sort_copy(times_[entrant], longest, std::greater{});
  return std::reduce(longest.begin(), longest.end());
}

double Contest::clearly_faster() const {
  return shares_launches_ ? faster_side_by_side : faster_by_turns;
}

bool Contest::has_lost(std::size_t entrant) const {
  const std::size_t rounds = times_.front().size();
  const std::vector<double> ratios = this->ratios(entrant);
  // One launch is enough where the holder's are all alike.
  const bool is_as_usual = shares_launches_ || is_steady({usual_time_, times_.front().back()});
  if (is_as_usual && ratios.front() > ruinous) return true;
  if (shares_launches_ ? rounds > 1 : is_steady(times_.front()) && is_steady(times_[entrant]))
    return ratios.front() > (rounds < steady_rounds ? hopeless : clearly_faster());
  if (rounds > steady_rounds && ratios[1] > far_slower && is_steady_but_for_a_stall(times_.front()) &&
      is_steady_but_for_a_stall(times_[entrant]))
    return true;
  return rounds >= telling_rounds && ratios[rounds / stray_share] > clearly_faster();
}

bool Contest::has_won(std::size_t entrant) const {
  const std::size_t rounds = times_.front().size();
  const std::vector<double> ratios = this->ratios(entrant);
  if (rounds >= steady_rounds && (shares_launches_ || is_steady(times_.front())) &&
      ratios.back() < clearly_faster())
    return true;
  if (shares_launches_)
    return rounds == most_shared_rounds && total(entrant) < clearly_faster() * total(0) &&
           ratios[rounds / 2] < 1;
  if (rounds >= telling_rounds && ratios[rounds - 1 - rounds / stray_share] < clearly_faster()) return true;
  // A total depends on how many long launches an entrant happened to get, and a peak on the machine's stalls.
  return rounds == most_rounds && total(entrant) < far_faster * total(0) &&
         peak(entrant) < far_faster * peak(0);
}

std::optional<std::size_t> Contest::finish_round(std::span<const double> times) {
  for (std::size_t turn = 0; turn < round_.size(); ++turn) times_[round_[turn]].push_back(times[turn]);
  std::erase_if(round_, [&](std::size_t entrant) { return entrant != 0 && has_lost(entrant); });
  std::size_t winner = 0;
  for (const std::size_t entrant : round_)
    if (has_won(entrant) && (winner == 0 || total(entrant) < total(winner))) winner = entrant;
  if (winner != 0 || round_.size() == 1 ||
      times_.front().size() == (shares_launches_ ? most_shared_rounds : most_rounds))
    return winner;
  std::ranges::shuffle(round_, random_);
  return std::nullopt;
}

}  // namespace kl::cpu
