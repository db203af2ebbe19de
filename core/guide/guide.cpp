#include "core/guide/guide.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include "core/guide/time_model.h"

namespace kl::guide {
namespace {

/// Results to have before the surrogate is asked. Each of those points is the roundest of a few draws.
constexpr std::size_t opening_results = 10;
constexpr int draws_an_opening = 4;

constexpr std::size_t draw_effort = 20'000;
constexpr int draws_before_listing = 50;
constexpr std::size_t most_listed = 100'000;

/// The surrogate's weights improve by a few steps whenever the results have grown by one part in this many.
constexpr std::size_t growth_parts = 16;
constexpr int learning_steps = 2;
constexpr int most_learning_steps = 12;

/// Candidates are the neighbours of the best results and some draws, and then in rounds the neighbours of the
/// best candidates.
constexpr std::size_t results_explored = 4;
constexpr std::size_t candidates_drawn = 64;
constexpr int climbing_rounds = 3;
constexpr std::size_t candidates_kept_a_point = 24;

/// The least rise in score that counts. Without it the search would stay among the best result's equals,
/// where the parameters that change nothing promise a tiny gain for certain.
constexpr double margin = 0.5;

double expected_improvement(const Surrogate::Forecast& forecast, double best) {
  const double z = (forecast.mean - best - margin) / forecast.deviation;
  const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  return forecast.deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 + density);
}

/// Minus the logarithm of the share of results that are as good. It spreads the best apart, however close
/// their times, and does not care how bad the bad ones are. Equal times, such as failures, share their ranks.
std::vector<double> scores_of(const std::vector<double>& sorted_times) {
  std::vector<double> scores;
  scores.reserve(sorted_times.size());
  for (const double time : sorted_times) {
    const auto equal = std::ranges::equal_range(sorted_times, time);
    const double rank =
        static_cast<double>(equal.begin() - sorted_times.begin()) + static_cast<double>(equal.size()) / 2;
    scores.push_back(-std::log(rank / static_cast<double>(sorted_times.size())));
  }
  return scores;
}

}  // namespace

Guide::Guide(const Space& space, std::uint64_t seed)
    : space_(space), random_(seed), surrogate_(space.axes()) {}

void Guide::suggest(const Point& point) {
  suggestions_.push_back(point);
}

void Guide::record(const Point& point, std::optional<double> time) {
  taken_.insert(point);
  times_[point] = time.value_or(INFINITY);
}

std::optional<Point> Guide::draw_new() {
  for (int attempt = 0; attempt < draws_before_listing && !leftovers_; ++attempt) {
    const std::optional<Point> point = space_.draw(random_, draw_effort);
    if (point && !taken_.contains(*point)) return point;
  }
  // Nearly all are taken, or they are very hard to find.
  if (!leftovers_) leftovers_ = space_.list(most_listed).value_or(std::vector<Point>{});
  std::erase_if(*leftovers_, [&](const Point& point) { return taken_.contains(point); });
  if (leftovers_->empty()) return std::nullopt;
  return (*leftovers_)[random_() % leftovers_->size()];
}

std::optional<Point> Guide::draw_opening() {
  const auto roundness = [&](const Point& point) {
    int count = 0;
    for (std::size_t axis = 0; axis < point.size(); ++axis)
      count += is_round(space_.axes()[axis].values[point[axis]]) ? 1 : 0;
    return count;
  };
  std::optional<Point> roundest;
  for (int draw = 0; draw < draws_an_opening; ++draw) {
    std::optional<Point> point = draw_new();
    if (point && (!roundest || roundness(*point) > roundness(*roundest))) roundest = std::move(point);
  }
  return roundest;
}

void Guide::learn(const std::vector<Point>& ranked) {
  std::vector<double> times(ranked.size());
  std::ranges::transform(ranked, times.begin(), [&](const Point& point) { return times_.at(point); });
  const std::vector<double> all_scores = scores_of(times);
  std::vector<Point> points;
  std::vector<double> scores;
  for (const std::size_t rank : ranks_to_learn(ranked.size())) {
    points.push_back(ranked[rank]);
    scores.push_back(all_scores[rank]);
  }
  best_score_ = scores.front();
  // A batch of results, or those of an earlier run, make up for the steps that they would have had one by
  // one.
  int steps = 0;
  for (; learnt_at_ < ranked.size(); learnt_at_ += 1 + learnt_at_ / growth_parts) steps += learning_steps;
  surrogate_.fit(points, scores, std::min(steps, most_learning_steps));
}

const std::vector<Point>& Guide::neighbours(const Point& point) {
  constexpr std::size_t most_remembered = 256;
  if (neighbours_.size() == most_remembered) neighbours_.clear();
  const auto [entry, is_new] = neighbours_.try_emplace(point);
  if (is_new) entry->second = space_.neighbours(point, random_);
  return entry->second;
}

std::vector<Guide::Candidate> Guide::rate(std::vector<Point> points) const {
  const std::vector<Surrogate::Forecast> forecasts = surrogate_.predict(points);
  std::vector<Candidate> candidates;
  candidates.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    candidates.push_back({std::move(points[i]), expected_improvement(forecasts[i], best_score_)});
  return candidates;
}

std::vector<Guide::Candidate> Guide::shortlist(const std::vector<Point>& ranked, std::size_t count) {
  std::set<Point> seen;
  std::vector<Point> fresh;
  const auto consider = [&](const Point& point) {
    if (!taken_.contains(point) && seen.insert(point).second) fresh.push_back(point);
  };
  for (std::size_t i = 0; i < std::min(ranked.size(), results_explored); ++i)
    std::ranges::for_each(neighbours(ranked[i]), consider);
  for (std::size_t i = 0; i < candidates_drawn; ++i) {
    if (const std::optional<Point> point = draw_new()) consider(*point);
  }
  std::vector<Candidate> candidates;
  for (int round = 0; !fresh.empty(); ++round) {
    std::ranges::move(rate(std::exchange(fresh, {})), std::back_inserter(candidates));
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::promise);
    for (std::size_t i = 0; round < climbing_rounds && i < std::min(candidates.size(), 2 + count / 2); ++i)
      std::ranges::for_each(neighbours(candidates[i].point), consider);
  }
  candidates.resize(std::min(candidates.size(), candidates_kept_a_point * count));
  return candidates;
}

std::vector<Point> Guide::propose(std::size_t count) {
  std::vector<Point> chosen;
  const auto take = [&](const Point& point) {
    if (taken_.insert(point).second) chosen.push_back(point);
  };
  for (; !suggestions_.empty() && chosen.size() < count; suggestions_.pop_front()) take(suggestions_.front());
  if (chosen.size() == count) return chosen;
  const std::vector<Point> known = by_time(times_);
  if (known.size() < opening_results || std::isinf(times_.at(known.front()))) {
    while (chosen.size() < count) {
      const std::optional<Point> point = draw_opening();
      if (!point) break;
      take(*point);
    }
    return chosen;
  }
  learn(known);
  for (const Point& point : chosen) surrogate_.assume(point);
  std::vector<Candidate> candidates = shortlist(known, count);
  while (chosen.size() < count && !candidates.empty()) {
    const auto best = std::ranges::max_element(candidates, {}, &Candidate::promise);
    take(best->point);
    candidates.erase(best);
    if (chosen.size() == count) break;
    surrogate_.assume(chosen.back());
    std::vector<Point> rest;
    rest.reserve(candidates.size());
    for (Candidate& candidate : candidates) rest.push_back(std::move(candidate.point));
    candidates = rate(std::move(rest));
  }
  return chosen;
}

std::vector<Point> Guide::propose_at_random(std::size_t count) {
  std::vector<Point> chosen;
  while (chosen.size() < count) {
    const std::optional<Point> point = draw_new();
    if (!point) break;
    chosen.push_back(*taken_.insert(*point).first);
  }
  return chosen;
}

}  // namespace kl::guide
