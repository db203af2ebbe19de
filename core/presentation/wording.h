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

/// The cell's rate in GFLOP/s or, without an operation count, in GB/s. Empty without either.
std::string describe_rate(const Cell& cell, double nanoseconds);

/// "2.31× faster (2.25–2.40)", "the same (within 1.2%)", "identical code", "1.10× slower, inconclusive
/// (...)".
std::string describe(const Comparison& comparison);

/// The same as a sentence's predicate: "is 2.31× faster than pocl (2.25–2.40)".
std::string describe_against(const Comparison& comparison, std::string_view baseline = "");

/// "2.25–2.40"; empty when there are too few samples to bound it.
std::string describe_interval(const Ratio& ratio);

/// "1.25 ms ±0.8%"; without the interval when there is only one observation.
std::string describe(const Estimate& time);

/// "a, b and c". Past `most` items, the rest are counted.
std::string listed(std::vector<std::string> items, std::size_t most = 6);

}  // namespace kl
