#include "core/stats/estimate.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>

#include "core/model/cell.h"

namespace kl {
namespace {

double student_t(double degrees, double confidence) {
  return boost::math::quantile(boost::math::students_t(degrees), 0.5 + confidence / 2);
}

/// The median is a trimmed mean in the limit, and Yuen's standard error of a 20% trimmed mean is stable for a
/// handful of observations, where order statistics give no interval at all.
constexpr double trimmed_fraction = 0.2;
/// A median's standard error over that of a 20% trimmed mean, for normal data. Heavier tails need less.
constexpr double median_inefficiency = 1.17;

int trimmed_from_each_end(int count) {
  return static_cast<int>(count * trimmed_fraction);
}
double degrees_of_freedom(int count) {
  return count - 2 * trimmed_from_each_end(count) - 1;
}

double log_standard_error(std::span<const double> observations) {
  std::vector<double> logs;
  for (const double value : observations)
    logs.push_back(std::log(std::max(value, std::numeric_limits<double>::min())));
  std::ranges::sort(logs);
  const int count = static_cast<int>(logs.size());
  const int cut = trimmed_from_each_end(count);
  const double lowest = logs[cut];
  const double highest = logs[count - 1 - cut];
  double mean = 0;
  for (double& value : logs) mean += (value = std::clamp(value, lowest, highest)) / count;
  double squares = 0;
  for (const double value : logs) squares += (value - mean) * (value - mean);
  const double kept = count - 2 * cut;
  return median_inefficiency * std::sqrt(squares / (kept * (kept - 1)));
}

Estimate around(double centre, std::span<const double> observations, double confidence) {
  Estimate result{centre, centre, centre, static_cast<int>(observations.size()), 0};
  if (result.observations < 2) return result;
  result.log_error = log_standard_error(observations);
  // The cap keeps the interval finite for two observations that are orders of magnitude apart.
  const double factor = std::exp(
      std::min(20.0, student_t(degrees_of_freedom(result.observations), confidence) * result.log_error));
  result.low = centre / factor;
  result.high = centre * factor;
  return result;
}

}  // namespace

double quantile(std::span<const double> values, double fraction) {
  if (values.empty()) return 0;
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const double position = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - static_cast<double>(below));
}

double median(std::span<const double> values) {
  return quantile(values, 0.5);
}

double geometric_mean(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return values.empty() ? 0 : std::exp(sum / static_cast<double>(values.size()));
}

Estimate estimate(std::span<const double> observations, double confidence) {
  return around(median(observations), observations, confidence);
}

Estimate estimate(const Cell& cell, double confidence) {
  std::vector<double> medians;
  std::span<const double> rest = cell.samples_ns;
  for (const int count : cell.turns) {
    if (count <= 0 || static_cast<std::size_t>(count) > rest.size()) break;
    medians.push_back(median(rest.first(count)));
    rest = rest.subspan(count);
  }
  medians.insert(medians.end(), rest.begin(), rest.end());
  return around(median(cell.samples_ns), medians, confidence);
}

Ratio ratio(const Estimate& numerator, const Estimate& denominator, double confidence, double drift) {
  const double value = denominator.median > 0 ? numerator.median / denominator.median : 1;
  if (numerator.observations < 2 || denominator.observations < 2 || denominator.median <= 0) {
    return {value, 0, std::numeric_limits<double>::infinity()};
  }
  // Welch's interval on the logarithms.
  const double a = numerator.log_error * numerator.log_error;
  const double b = denominator.log_error * denominator.log_error;
  const double variance = a + b + drift * drift;
  const double spread = a * a / degrees_of_freedom(numerator.observations) +
                        b * b / degrees_of_freedom(denominator.observations);
  const double degrees = spread > 0 ? std::clamp(variance * variance / spread, 1.0, 1e4) : 1e4;
  const double factor = std::exp(student_t(degrees, confidence) * std::sqrt(variance));
  return {value, value / factor, value * factor};
}

}  // namespace kl
