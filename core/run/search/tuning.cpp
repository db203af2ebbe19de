#include "core/run/search/tuning.h"

#include <algorithm>
#include "core/model/doubts.h"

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

/// The medians and indices of the entries that have a result, fastest first.
std::vector<std::pair<double, std::size_t>> by_time(const std::map<std::size_t, Estimate>& entries) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (const auto& [index, time] : entries) {
    if (time.median > 0) ranked.emplace_back(time.median, index);
  }
  std::ranges::sort(ranked);
  return ranked;
}

}  // namespace

void Tuning::enter(std::size_t index, const Cell& cell) {
  Contest& contest = contests_[contest_of(cell)];
  const Estimate time = has_answer(cell) ? estimate(cell) : Estimate{};
  const bool replaces = std::exchange(contest.entries[index], time).high > 0;
  contest.dropped.erase(index);
  if (cell.dropped) contest.dropped.insert(index);
  const auto consider = [&](const Estimate& entry) {
    if (entry.high > 0 && (contest.best_high == 0 || entry.high < contest.best_high))
      contest.best_high = entry.high;
  };
  consider(time);
  if (!replaces || time.high > 0) return;
  contest.best_high = 0;
  for (const auto& [other, entry] : contest.entries) consider(entry);
}

bool Tuning::hopeless(const Trial& trial, const std::vector<Trial*>& trials) const {
  const std::string name = contest_of(trial.cell);
  const Contest& contest = contests_.at(name);
  if (contest.entries.size() < smallest_search) return false;
  // Even its best sample must lose.
  const double bar = std::ranges::min(trial.cell.samples_ns) / hopeless_ratio;
  return (contest.best_high > 0 && contest.best_high < bar) ||
         std::ranges::any_of(trials, [&](const Trial* rival) {
           return rival->route().link == trial.route().link && has_answer(rival->cell) &&
                  contest_of(rival->cell) == name && std::ranges::min(rival->cell.samples_ns) < bar;
         });
}

std::vector<std::size_t> Tuning::finalists(bool measured_apart) const {
  std::vector<std::size_t> chosen;
  for (const auto& [name, contest] : contests_) {
    const auto ranked = by_time(contest.entries);
    if (ranked.size() < (measured_apart ? 2 : smallest_search)) continue;
    if (ranked[1].first > finalist_ratio * ranked[0].first) continue;
    for (std::size_t i = 0;
         i < std::min(ranked.size(), most_finalists) && ranked[i].first <= finalist_ratio * ranked[0].first;
         ++i) {
      chosen.push_back(ranked[i].second);
    }
  }
  return chosen;
}

std::vector<std::size_t> Tuning::dropped_too_soon() const {
  std::vector<std::size_t> chosen;
  for (const auto& [name, contest] : contests_) {
    const auto ranked = by_time(contest.entries);
    if (ranked.empty() || !contest.dropped.contains(ranked[0].second)) continue;
    for (std::size_t i = 0; i < std::min(ranked.size(), most_finalists); ++i) {
      chosen.push_back(ranked[i].second);
      if (!contest.dropped.contains(ranked[i].second)) break;
    }
  }
  return chosen;
}

}  // namespace kl
