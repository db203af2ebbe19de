#include "core/guide/guide.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "core/guide/time_model.h"

namespace kl::guide {
namespace {

std::vector<Axis> counting_axes(std::size_t count, std::size_t values) {
  Axis axis{std::vector<double>(values)};
  std::iota(axis.values.begin(), axis.values.end(), 0);
  return std::vector(count, axis);
}

bool anything(const Point& /*point*/, std::size_t /*depth*/) {
  return true;
}

/// 1 at (6, 2, 7, 3), whatever the other values, and a failure in a large corner.
std::optional<double> bowl(const Point& point) {
  if (point[0] + point[2] > 14) return std::nullopt;
  const Point centre{6, 2, 7, 3};
  double time = 1;
  for (std::size_t axis = 0; axis < centre.size(); ++axis)
    time *= 1 + 0.2 * std::abs(static_cast<double>(point[axis]) - centre[axis]);
  return time;
}

std::vector<Point> search(const Space& space, std::uint64_t seed, std::size_t tries, std::size_t batch) {
  Guide guide(space, seed);
  std::vector<Point> tried;
  while (tried.size() < tries) {
    for (const Point& point : guide.propose(batch)) guide.record(tried.emplace_back(point), bowl(point));
  }
  return tried;
}

TEST(Space, ListsInOrderAndStopsAtTheLimit) {
  const Space space(counting_axes(2, 3),
                    [](const Point& point, std::size_t depth) { return depth < 2 || point[0] < point[1]; });
  EXPECT_EQ(space.list(3), (std::vector<Point>{{0, 1}, {0, 2}, {1, 2}}));
  EXPECT_EQ(space.list(2), std::nullopt);
  EXPECT_EQ(space.first(), (Point{0, 1}));
}

TEST(Space, ANeighbourMakesUpForABrokenConstraint) {
  const Space space(counting_axes(2, 2),
                    [](const Point& point, std::size_t depth) { return depth < 2 || point[0] == point[1]; });
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test is to be the same every time.
  Random random;
  const std::vector<Point> found = space.neighbours({0, 0}, random);
  EXPECT_EQ(std::set(found.begin(), found.end()), (std::set<Point>{{1, 1}}));
}

TEST(Guide, FindsTheBestOfABillionInAHundredTries) {
  const Space space(counting_axes(9, 10), anything);
  for (const std::size_t batch : {1, 4}) {
    double best = INFINITY;
    for (const Point& point : search(space, batch, 100, batch))
      best = std::min(best, bowl(point).value_or(INFINITY));
    // One point in 250 is this good.
    EXPECT_LE(best, 1.45) << batch;
  }
}

TEST(Guide, TheSeedDecidesTheTries) {
  const Space space(counting_axes(5, 10), anything);
  EXPECT_EQ(search(space, 3, 25, 1), search(space, 3, 25, 1));
  EXPECT_NE(search(space, 3, 25, 1), search(space, 4, 25, 1));
}

TEST(Guide, KeepsToTightConstraintsWithoutListing) {
  std::size_t tests = 0;
  // One point in a million, of 10^12.
  const Space space(counting_axes(12, 10), [&](const Point& point, std::size_t depth) {
    ++tests;
    return depth == 0 || depth % 2 == 1 || point[depth - 1] == point[depth - 2];
  });
  const std::vector<Point> tried = search(space, 1, 30, 2);
  EXPECT_LT(tests, 2'000'000);
  EXPECT_EQ(std::set(tried.begin(), tried.end()).size(), tried.size());
  for (const Point& point : tried) EXPECT_TRUE(space.contains(point));
}

TEST(Guide, TriesASmallSpaceWholeAndThenEnds) {
  const Space space(counting_axes(3, 4), anything);
  for (const bool fails : {false, true}) {
    Guide guide(space, 1);
    guide.record({0, 0, 0}, std::nullopt);
    guide.suggest({3, 3, 3});
    std::vector<Point> tried;
    for (auto points = guide.propose(3); !points.empty(); points = guide.propose(3)) {
      for (const Point& point : points)
        guide.record(tried.emplace_back(point), fails ? std::nullopt : std::optional(1.0));
    }
    EXPECT_EQ(tried.front(), (Point{3, 3, 3}));
    EXPECT_EQ(tried.size(), 63);
    EXPECT_EQ(std::set(tried.begin(), tried.end()).size(), 63);
  }
}

TEST(TimeModel, EstimatesWhatWasNotTried) {
  std::map<Point, double> times;
  for (std::uint32_t i = 0; i < 36; ++i) {
    if (i % 5 != 0) times[{i / 6, i % 6}] = 1 + std::floor(i / 6.0);
  }
  const std::vector<double> estimates =
      TimeModel(counting_axes(2, 6), times).times(std::vector<Point>{{0, 0}, {4, 1}});
  EXPECT_NEAR(estimates[0], 1, 0.1);
  EXPECT_NEAR(estimates[1], 5, 0.3);
}

}  // namespace
}  // namespace kl::guide
