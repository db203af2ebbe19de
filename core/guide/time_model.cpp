#include "core/guide/time_model.h"

#include <algorithm>
#include <cmath>

namespace kl::guide {

TimeModel::TimeModel(const std::vector<Axis>& axes, const std::map<Point, double>& times) : surrogate_(axes) {
  constexpr int steps_to_settle = 16;
  const std::vector<Point> ranked = by_time(times);
  std::vector<Point> points;
  std::vector<double> logarithms;
  for (const std::size_t rank : ranks_to_learn(ranked.size())) {
    points.push_back(ranked[rank]);
    logarithms.push_back(std::log(times.at(ranked[rank])));
  }
  surrogate_.fit(points, logarithms, steps_to_settle);
}

std::vector<double> TimeModel::times(std::span<const Point> points) const {
  std::vector<double> times(points.size());
  std::ranges::transform(surrogate_.predict(points), times.begin(),
                         [](const Surrogate::Forecast& forecast) { return std::exp(forecast.mean); });
  return times;
}

std::vector<Point> by_time(const std::map<Point, double>& times) {
  std::vector<const std::pair<const Point, double>*> order;
  order.reserve(times.size());
  for (const auto& entry : times) order.push_back(&entry);
  std::ranges::stable_sort(order, {}, [](const auto* entry) { return entry->second; });
  std::vector<Point> points;
  points.reserve(order.size());
  for (const auto* entry : order) points.push_back(entry->first);
  return points;
}

std::vector<std::size_t> ranks_to_learn(std::size_t count) {
  constexpr std::size_t most = 256;
  constexpr std::size_t best = most / 2;
  std::vector<std::size_t> ranks(std::min(count, most));
  for (std::size_t i = 0; i < ranks.size(); ++i)
    ranks[i] = i < best || count <= most ? i : best + (i - best) * (count - best) / (most - best);
  return ranks;
}

}  // namespace kl::guide
