#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <vector>

namespace kl::guide {

/// One parameter's values, in the user's order.
struct Axis {
  std::vector<double> values;
  bool ordered = true;  ///< False when the values only name things, such as flag sets.
};

/// 0 or a power of two, which hardware tends to favour.
bool is_round(double value);

/// For each axis, the index of a value.
using Point = std::vector<std::uint32_t>;

/// Its sequence is fixed by the standard, so a seed means the same everywhere.
using Random = std::mt19937_64;

/// The points that meet some constraints. They are never listed unless they are few, and every walk among
/// them gives up after a bounded number of tests.
class Space {
public:
  /// Tests the constraints that the point's first `depth` values decide and that fewer do not. When it is
  /// asked, its last call for each smaller depth had the same values, and passed.
  using Test = std::function<bool(const Point&, std::size_t depth)>;

  Space(std::vector<Axis> axes, Test passes) : axes_(std::move(axes)), passes_(std::move(passes)) {}

  const std::vector<Axis>& axes() const { return axes_; }
  bool contains(const Point& point) const;

  /// Every point in the axes' order; nothing if there are more than `most`, or they are too hard to find.
  std::optional<std::vector<Point>> list(std::size_t most) const;
  /// A point at random; nothing if `effort` tests find none.
  std::optional<Point> draw(Random& random, std::size_t effort) const;
  /// The first point of the list or, if that is too hard to find, any.
  std::optional<Point> first() const;
  /// The points that differ in one value and, where the constraints forbid that, in a second to make up for
  /// it. Of a long axis they have the near values and a sample of the far ones.
  std::vector<Point> neighbours(const Point& point, Random& random) const;

private:
  /// The index to try on an axis, at each attempt from 0 to the number of its values.
  using Order = std::function<std::uint32_t(std::size_t axis, std::uint32_t attempt)>;
  /// Depth first. Returns true once `found` does; `effort` counts down.
  bool descend(Point& point, std::size_t axis, const Order& order, std::size_t& effort,
               const std::function<bool(const Point&)>& found) const;
  std::optional<Point> repaired(const Point& point, std::size_t kept, Random& random) const;

  std::vector<Axis> axes_;
  Test passes_;
};

}  // namespace kl::guide
