#pragma once

#include <map>

#include "core/guide/surrogate.h"

namespace kl::guide {

/// Estimates the times of points from those of others.
class TimeModel {
public:
  /// There must be a time, and each must be above 0.
  TimeModel(const std::vector<Axis>& axes, const std::map<Point, double>& times);

  std::vector<double> times(std::span<const Point> points) const;

private:
  Surrogate surrogate_;
};

/// The points, fastest first.
std::vector<Point> by_time(const std::map<Point, double>& times);

/// Which of `count` ranked points a surrogate should learn from, since its cost is cubic in their number: the
/// best, and an even sample of the rest.
std::vector<std::size_t> ranks_to_learn(std::size_t count);

}  // namespace kl::guide
