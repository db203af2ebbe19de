#include "core/run/search/tuning.h"

#include <algorithm>

namespace kl {
namespace {

/// Fewer entries than this are a comparison that the user wants to see in full, not a search.
constexpr std::size_t smallest_search = 5;
constexpr double hopeless_ratio = 1.5;
constexpr double finalist_ratio = 1.25;
constexpr std::size_t most_finalists = 4;

std::string contest_of(const Cell& cell) {
  return cell.variant + '\n' + cell.device + '\n' + cell.flags + '\n' +
         std::to_string(cell.compute_units.value_or(0));
}

}  // namespace

void Tuning::enter(std::size_t index, const Cell& cell) {
  Contest& contest = contests_[contest_of(cell)];
  const Estimate time = contest.entries[index] = cell.status == Status::ok ? estimate(cell) : Estimate{};
  if (time.high > 0 && (contest.best_high == 0 || time.high < contest.best_high))
    contest.best_high = time.high;
}

bool Tuning::has_result(const Cell& cell) const {
  return contests_.at(contest_of(cell)).best_high > 0;
}

bool Tuning::hopeless(const Trial& trial, const std::vector<Trial*>& trials) const {
  const std::string name = contest_of(trial.cell);
  const Contest& contest = contests_.at(name);
  if (contest.entries.size() < smallest_search) return false;
  // Even its best sample must lose.
  const double bar = std::ranges::min(trial.cell.samples_ns) / hopeless_ratio;
  return (contest.best_high > 0 && contest.best_high < bar) ||
         std::ranges::any_of(trials, [&](const Trial* rival) {
           return rival->route().link == trial.route().link && rival->cell.status == Status::ok &&
                  contest_of(rival->cell) == name && std::ranges::min(rival->cell.samples_ns) < bar;
         });
}

std::vector<std::size_t> Tuning::finalists(bool measured_apart) const {
  std::vector<std::size_t> chosen;
  for (const auto& [name, contest] : contests_) {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (const auto& [index, time] : contest.entries) {
      if (time.median > 0) ranked.emplace_back(time.median, index);
    }
    if (ranked.size() < (measured_apart ? 2 : smallest_search)) continue;
    std::ranges::sort(ranked);
    if (ranked[1].first > finalist_ratio * ranked[0].first) continue;
    for (std::size_t i = 0;
         i < std::min(ranked.size(), most_finalists) && ranked[i].first <= finalist_ratio * ranked[0].first;
         ++i) {
      chosen.push_back(ranked[i].second);
    }
  }
  return chosen;
}

}  // namespace kl
