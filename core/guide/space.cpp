#include "core/guide/space.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kl::guide {
namespace {

/// Tests that a walk through the whole space may make: a few seconds' worth.
constexpr std::size_t thorough_effort = 4'000'000;
/// A random descent that has met a dead branch does better to start again than to search it.
constexpr std::size_t effort_before_restart = 200;
constexpr std::uint32_t most_values_an_axis = 32;
constexpr std::size_t most_repairs = 12;

/// The indices from 0 to `count`, by distance from `centre`.
std::uint32_t outwards(std::uint32_t centre, std::uint32_t count, std::uint32_t attempt) {
  const std::uint32_t room = std::min(centre, count - 1 - centre);
  if (attempt > 2 * room) return centre == room ? attempt : count - 1 - attempt;
  return attempt % 2 == 1 ? centre + (attempt + 1) / 2 : centre - attempt / 2;
}

std::uint32_t in_order(std::size_t /*axis*/, std::uint32_t attempt) {
  return attempt;
}

std::uint32_t count_of(const Axis& axis) {
  return static_cast<std::uint32_t>(axis.values.size());
}

}  // namespace

bool is_round(double value) {
  int exponent = 0;
  return value == 0 || std::frexp(value, &exponent) == 0.5;
}

bool Space::contains(const Point& point) const {
  for (std::size_t depth = 0; depth <= axes_.size(); ++depth) {
    if (!passes_(point, depth)) return false;
  }
  return true;
}

bool Space::descend(Point& point, std::size_t axis, const Order& order, std::size_t& effort,
                    const std::function<bool(const Point&)>& found) const {
  if (!passes_(point, axis)) return false;
  if (axis == axes_.size()) return found(point);
  for (std::uint32_t attempt = 0; attempt < count_of(axes_[axis]) && effort > 0; ++attempt) {
    // A parameter with one value is no choice.
    effort -= count_of(axes_[axis]) > 1 ? 1 : 0;
    point[axis] = order(axis, attempt);
    if (descend(point, axis + 1, order, effort, found)) return true;
  }
  return false;
}

std::optional<std::vector<Point>> Space::list(std::size_t most) const {
  std::vector<Point> points;
  Point point(axes_.size());
  std::size_t effort = thorough_effort;
  const bool too_many = descend(point, 0, in_order, effort, [&](const Point& found) {
    points.push_back(found);
    return points.size() > most;
  });
  if (too_many || effort == 0) return std::nullopt;
  return points;
}

std::optional<Point> Space::draw(Random& random, std::size_t effort) const {
  Point point(axes_.size());
  Point first(axes_.size());
  Point stride(axes_.size());
  // A stride that shares no factor with the count visits every index once.
  const Order shuffled = [&](std::size_t axis, std::uint32_t attempt) {
    const std::uint32_t count = count_of(axes_[axis]);
    if (attempt == 0) return first[axis] = random() % count;
    if (attempt == 1) {
      stride[axis] = 1 + random() % (count - 1);
      while (std::gcd(stride[axis], count) != 1) ++stride[axis];
    }
    return static_cast<std::uint32_t>((first[axis] + std::uint64_t{attempt} * stride[axis]) % count);
  };
  for (std::size_t share = effort_before_restart + axes_.size(); effort > 0; share += share / 8) {
    std::size_t left = std::min(effort, share);
    effort -= left;
    if (descend(point, 0, shuffled, left, [](const Point&) { return true; })) return point;
    if (left > 0) break;  // It has seen everything.
  }
  return std::nullopt;
}

std::optional<Point> Space::first() const {
  Point point(axes_.size());
  std::size_t effort = thorough_effort / 4;
  if (descend(point, 0, in_order, effort, [](const Point&) { return true; })) return point;
  if (effort > 0) return std::nullopt;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the answer is to be the same every time.
  Random random;
  return draw(random, thorough_effort);
}

std::optional<Point> Space::repaired(const Point& point, std::size_t kept, Random& random) const {
  for (std::size_t attempt = 0; attempt < most_repairs; ++attempt) {
    const std::size_t axis = random() % axes_.size();
    const std::uint32_t count = count_of(axes_[axis]);
    if (axis == kept || count == 1) continue;
    Point other = point;
    other[axis] = outwards(point[axis], count, 1 + random() % (std::min(count, most_values_an_axis) - 1));
    if (contains(other)) return other;
  }
  return std::nullopt;
}

std::vector<Point> Space::neighbours(const Point& point, Random& random) const {
  std::vector<Point> found;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::uint32_t count = count_of(axes_[axis]);
    for (std::uint32_t attempt = 1; attempt < std::min(count, most_values_an_axis); ++attempt) {
      const bool samples = count > most_values_an_axis && attempt > most_values_an_axis / 2;
      Point other = point;
      other[axis] = outwards(point[axis], count, samples ? 1 + random() % (count - 1) : attempt);
      if (contains(other)) {
        found.push_back(std::move(other));
      } else if (std::optional<Point> second = repaired(other, axis, random)) {
        found.push_back(std::move(*second));
      }
    }
  }
  return found;
}

}  // namespace kl::guide
