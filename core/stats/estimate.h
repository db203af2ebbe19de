#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace kl {

struct Cell;

/// A median with its confidence interval.
struct Estimate {
  double median = 0;
  double low = 0;
  double high = 0;
  /// The independent observations behind it, and the standard error of the median's logarithm.
  int observations = 0;
  double log_error = 0;

  /// Half the interval's width, as a fraction of the median.
  double precision() const { return median > 0 ? (high - low) / (2 * median) : 0; }
};

/// Linear interpolation between order statistics; 0 for no values.
double quantile(std::span<const double> values, double fraction);
double median(std::span<const double> values);
double geometric_mean(std::span<const double> values);

/// For independent positive observations. With fewer than two, the interval is the value itself.
Estimate estimate(std::span<const double> observations, double confidence = 0.95);
/// The median of the cell's samples. Its interval rests on the turns' medians, since neighbouring samples
/// share the machine's state. All zero for a cell without samples.
Estimate estimate(const Cell& cell, double confidence = 0.95);

/// The quotient of two medians, with its confidence interval.
struct Ratio {
  double value = 1;
  double low = 0;
  double high = 0;
};

/// `drift` is a further relative standard error for what the samples cannot show, such as the change in a
/// machine's state between two runs. With under two observations on a side, the interval is 0 to infinity.
Ratio ratio(const Estimate& numerator, const Estimate& denominator, double confidence = 0.95,
            double drift = 0);

}  // namespace kl
