#include "core/run/sample/sampler.h"

#include <algorithm>
#include <future>
#include <map>
#include <random>

#include "core/stats/estimate.h"
#include "core/support/stopwatch.h"

namespace kl {
namespace {

/// Three turns give an interval whatever the budget. Stopping early takes more, since a few turns can agree
/// by chance.
constexpr std::size_t fewest_turns = 3;
constexpr std::size_t fewest_turns_to_stop = 12;
constexpr std::size_t most_turns = 200;
constexpr double turns_per_budget = 30;
constexpr double progress_seconds = 0.25;

bool has_budget(const Trial& trial, const Sampling& sampling) {
  const std::size_t turns = trial.cell.turns.size();
  return trial.running() && !trial.cell.dropped &&
         (turns < fewest_turns || (turns < most_turns && trial.sampled_seconds() < sampling.budget_seconds));
}

bool is_tight(const Trial& trial, const Sampling& sampling) {
  return trial.cell.turns.size() >= fewest_turns_to_stop &&
         estimate(trial.cell).precision() <= sampling.precision;
}

void sample_machine(std::vector<Trial*> trials, const Sampling& sampling) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the order only has to be unrelated to the cells.
  std::minstd_rand random;
  Stopwatch since_progress;
  for (std::size_t round = 1;; ++round) {
    std::erase_if(trials, [&](const Trial* trial) { return !has_budget(*trial, sampling); });
    // A tight cell goes on while others need to, so that all see the same stretch of time.
    if (round % 4 == 1 &&
        std::ranges::all_of(trials, [&](const Trial* trial) { return is_tight(*trial, sampling); }))
      return;
    std::ranges::shuffle(trials, random);
    for (Trial* trial : trials) trial->take_turn(sampling.budget_seconds / turns_per_budget);
    for (Trial* trial : trials) {
      if (round == fewest_turns && trial->running() && sampling.hopeless)
        trial->cell.dropped = sampling.hopeless(*trial);
    }
    if (since_progress.seconds() < progress_seconds || !sampling.progress) continue;
    since_progress.restart();
    for (Trial* trial : trials)
      sampling.progress(*trial,
                        std::min(1.0, trial->sampled_seconds() / std::max(sampling.budget_seconds, 1e-9)));
  }
}

}  // namespace

void sample_in_rounds(const std::vector<Trial*>& trials, const Sampling& sampling) {
  std::map<const Link*, std::vector<Trial*>> machines;
  for (Trial* trial : trials) machines[trial->route().link].push_back(trial);
  std::vector<std::future<void>> running;
  running.reserve(machines.size());
  for (const auto& [link, members] : machines) {
    running.push_back(std::async(machines.size() > 1 ? std::launch::async : std::launch::deferred,
                                 sample_machine, members, std::cref(sampling)));
  }
  for (std::future<void>& machine : running) machine.get();
}

}  // namespace kl
