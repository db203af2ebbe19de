#include "core/analysis/comparison.h"

#include <algorithm>
#include <cmath>

namespace kl {
namespace {

// Where a kernel's code and buffers happen to lie in memory moves its time by this much.
constexpr double least_difference = 1.02;
constexpr double same_within = 1.05;
// NVIDIA's register limit, or a thread count, changes the time and not the code that a driver shows.
constexpr double plain_difference = 1.15;

bool differs_by(const Ratio& ratio, double factor) {
  return ratio.low > factor || ratio.high < 1 / factor;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  switch (verdict) {
    case Verdict::faster:
      return "faster";
    case Verdict::slower:
      return "slower";
    case Verdict::same:
      return "same";
    case Verdict::identical:
      return "identical";
    case Verdict::inconclusive:
      break;
  }
  return "inconclusive";
}

Comparison compare_times(const Estimate& time, const Estimate& baseline, bool same_code) {
  if (!(time.median > 0 && baseline.median > 0)) return {{1, 0, INFINITY}, Verdict::inconclusive};
  Comparison comparison{ratio(baseline, time)};
  const Ratio& speed = comparison.speed;
  if (same_code && !differs_by(speed, plain_difference)) {
    comparison.verdict = Verdict::identical;
  } else if (differs_by(speed, least_difference)) {
    comparison.verdict = speed.value > 1 ? Verdict::faster : Verdict::slower;
  } else if (speed.low > 1 / same_within && speed.high < same_within) {
    comparison.verdict = Verdict::same;
  }
  return comparison;
}

}  // namespace kl
