#include "core/run/search/compromise.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/guide/time_model.h"
#include "core/support/names.h"

namespace kl {

std::vector<guide::Point> likely_compromises(const std::vector<Explored>& devices) {
  constexpr std::size_t best_of_each = 32;
  std::set<guide::Point> bests;
  for (const Explored& device : devices) {
    std::vector<guide::Point> ranked = guide::by_time(device.times);
    ranked.resize(std::min(ranked.size(), best_of_each));
    bests.insert(ranked.begin(), ranked.end());
  }
  std::vector<guide::Point> points;
  std::ranges::copy_if(bests, std::back_inserter(points), [&](const guide::Point& point) {
    return std::ranges::all_of(devices, [&](const Explored& device) {
      return device.space->contains(point) && !has(device.failures, point);
    });
  });
  std::map<guide::Point, double> log_products;
  for (const Explored& device : devices) {
    const std::vector<double> estimates = guide::TimeModel(device.space->axes(), device.times).times(points);
    for (std::size_t i = 0; i < points.size(); ++i)
      log_products[points[i]] +=
          std::log(device.times.contains(points[i]) ? device.times.at(points[i]) : estimates[i]);
  }
  return guide::by_time(log_products);
}

std::vector<guide::Point> measured_compromises(const std::vector<Explored>& devices) {
  std::map<guide::Point, double> log_products;
  for (const auto& entry : devices.front().times) {
    const guide::Point& point = entry.first;
    if (!std::ranges::all_of(devices, [&](const Explored& device) { return device.times.contains(point); }))
      continue;
    for (const Explored& device : devices) log_products[point] += std::log(device.times.at(point));
  }
  return guide::by_time(log_products);
}

}  // namespace kl
