#pragma once

#include <deque>
#include <map>
#include <set>

#include "core/guide/surrogate.h"

namespace kl::guide {

/// Chooses which points of a space to try, from the times of those that were tried. docs/tuning.md gives the
/// method. The same seed and the same times give the same choices.
class Guide {
public:
  /// The space must outlive it.
  Guide(const Space& space, std::uint64_t seed);

  /// A point to try before any of its own choice, such as the winner of another size.
  void suggest(const Point& point);
  /// Up to `count` points that it has neither proposed nor heard of, to be tried together. None when it can
  /// find no more.
  std::vector<Point> propose(std::size_t count);
  /// The same with no regard to suggestions or results, as a yardstick.
  std::vector<Point> propose_at_random(std::size_t count);
  /// No time means a failure. The point need not have been proposed, and may be recorded again.
  void record(const Point& point, std::optional<double> time);

private:
  struct Candidate {
    Point point;
    double promise = 0;
  };

  std::optional<Point> draw_new();
  std::optional<Point> draw_opening();
  void learn(const std::vector<Point>& ranked);
  const std::vector<Point>& neighbours(const Point& point);
  std::vector<Candidate> rate(std::vector<Point> points) const;
  std::vector<Candidate> shortlist(const std::vector<Point>& ranked, std::size_t count);

  const Space& space_;
  Random random_;
  Surrogate surrogate_;
  std::deque<Point> suggestions_;
  std::set<Point> taken_;
  std::map<Point, double> times_;  ///< Infinite for a failure.
  std::map<Point, std::vector<Point>> neighbours_;
  std::optional<std::vector<Point>> leftovers_;  ///< Once random draws find only points that are taken.
  std::size_t learnt_at_ = 0;  ///< The number of results past which the surrogate's weights next improve.
  double best_score_ = 0;
};

}  // namespace kl::guide
