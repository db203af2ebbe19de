#include "cpu-backend/compiler/jit/contest.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace kl::cpu {
namespace {

// Ratios to the holder's time.
constexpr double hopeless = 1.5;
constexpr double clearly_faster = 0.93;
/// Launches whose times differ by less than this are taken to do the same work.
constexpr double steady_spread = 1.3;

constexpr std::size_t steady_rounds = 3;
constexpr std::size_t most_rounds = 9;

}  // namespace

Contest::Contest(std::size_t entrants) : round_(entrants), times_(entrants) {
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

std::optional<std::size_t> Contest::finish_round(std::span<const double> times) {
  for (std::size_t turn = 0; turn < round_.size(); ++turn) times_[round_[turn]].push_back(times[turn]);
  const std::size_t rounds = times_.front().size();
  std::erase_if(round_, [&](std::size_t entrant) {
    return entrant != 0 && ratios(entrant).front() > (rounds < steady_rounds ? hopeless : clearly_faster);
  });
  if (round_.size() == 1) return 0;

  const std::size_t best = std::ranges::min(round_, {}, [&](std::size_t entrant) { return total(entrant); });
  const auto [least, most] = std::ranges::minmax(times_.front());
  if (rounds >= steady_rounds && most < steady_spread * least && ratios(best).back() < clearly_faster)
    return best;
  if (rounds == most_rounds)
    return ratios(best)[rounds / 2] < clearly_faster && total(best) < clearly_faster * total(0) ? best : 0;
  std::ranges::shuffle(round_, random_);
  return std::nullopt;
}

}  // namespace kl::cpu
