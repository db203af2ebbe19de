#pragma once

#include <string>
#include <string_view>
#include <vector>
#include "core/analysis/analysis.h"

namespace kl {

/// The chosen facets of a cell: "pocl · tiled · wg=64 · unoptimised".
std::string cell_label(const Analysis& analysis, std::size_t index, Facets facets,
                       std::string_view separator = " · ");
/// "16,384", or "auto" for a local size that is left to the driver.
std::string value_label(const Analysis& analysis, std::string_view experiment, std::string_view parameter,
                        Exact value);

/// A sound cell's rate in GFLOP/s or, where it mostly moves memory, in GB/s. Empty without either.
std::string describe_rate(const Analysis& analysis, std::size_t index);
std::string describe_bandwidth(const Transfer& transfer);
/// Empty for a time that was not measured.
std::string describe_time(double nanoseconds);
/// "12.0 ms, cached".
std::string describe_build_time(const Build& build);

/// "2.31× faster (2.25–2.40)", "the same (within 1.2%)", "identical code", "inconclusive (1.10× slower,
/// ...)".
std::string describe(const Comparison& comparison);
/// "2.31× faster", "the same", "identical code", "1.10× slower?".
std::string describe_briefly(const Comparison& comparison);
/// As a sentence's predicate: "is 2.31× faster than pocl (2.25–2.40)".
std::string describe_against(const Comparison& comparison, std::string_view baseline = "");

/// Whether there were enough samples to give it an interval.
bool is_bounded(const Ratio& ratio);
/// "2.25–2.40"; empty when it has none.
std::string describe_interval(const Ratio& ratio);
/// The same for the figure in "2.31× slower", which is the inverse of a speed below 1.
std::string describe_spoken_interval(const Ratio& speed);

/// "±0.8%", or "noisy" from ±50%; empty when there is only one observation.
std::string describe_spread(const Estimate& time);
/// "1.25 ms ±0.8%".
std::string describe(const Estimate& time);

/// "1 cell", "4,096 cells".
std::string count_of(std::size_t count, std::string_view noun);
/// "a, b and c". Past `most` items, the rest are counted.
std::string listed(std::vector<std::string> items, std::size_t most = 6);

}  // namespace kl
