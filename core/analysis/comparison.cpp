#include "core/analysis/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/units.h"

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

// A ratio as people say it: at least 1, with its direction in words.
struct Spoken {
  std::string change;
  std::string interval;
};

Spoken speak(const Ratio& speed) {
  const bool faster = speed.value >= 1;
  const Ratio spoken = faster ? speed : Ratio{1 / speed.value, 1 / speed.high, 1 / speed.low};
  const std::string interval = describe_interval(spoken);
  return {format_ratio(spoken.value) + (faster ? " faster" : " slower"),
          interval.empty() ? "too few samples" : interval};
}

std::string within(const Ratio& speed) {
  return format_percent(std::max(speed.high - 1, 1 / speed.low - 1));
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

std::string describe(const Comparison& comparison) {
  if (comparison.verdict == Verdict::identical) return "identical code";
  if (comparison.verdict == Verdict::same)
    return fmt::format("the same (within {})", within(comparison.speed));
  const auto [change, interval] = speak(comparison.speed);
  return comparison.verdict == Verdict::inconclusive ? fmt::format("inconclusive ({}, {})", change, interval)
                                                     : fmt::format("{} ({})", change, interval);
}

std::string describe_against(const Comparison& comparison, std::string_view baseline) {
  const auto against = [&](std::string_view word) {
    return baseline.empty() ? "" : fmt::format(" {} {}", word, baseline);
  };
  if (comparison.verdict == Verdict::identical) return "runs the same code" + against("as");
  if (comparison.verdict == Verdict::same) {
    return fmt::format("is as fast{} (within {})", against("as"), within(comparison.speed));
  }
  const auto [change, interval] = speak(comparison.speed);
  return comparison.verdict == Verdict::inconclusive
             ? fmt::format("cannot be told apart{} ({}, {})", against("from"), change, interval)
             : fmt::format("is {}{} ({})", change, against("than"), interval);
}

std::string describe_interval(const Ratio& ratio) {
  if (!(ratio.low > 0) || !std::isfinite(ratio.high)) return "";
  return format_number(ratio.low) + "–" + format_number(ratio.high);
}

std::string describe(const Estimate& time) {
  if (time.observations < 2) return format_time(time.median);
  return fmt::format("{} ±{}", format_time(time.median), format_percent(time.precision()));
}

}  // namespace kl
