#pragma once

#include <string>
#include <string_view>

#include "core/stats/estimate.h"

namespace kl {

enum class Verdict { faster, slower, same, inconclusive, identical };
std::string_view to_string(Verdict verdict);

/// How one time stands against a baseline's.
struct Comparison {
  Ratio speed;  ///< The baseline's time over this one's: 2 is twice as fast.
  Verdict verdict = Verdict::inconclusive;
};

/// Faster or slower when the whole 95% interval is more than 2% from 1, the same when it lies within 5% of 1.
/// `same_code` gives `identical`, unless the times differ so plainly that something besides the code must.
Comparison compare_times(const Estimate& time, const Estimate& baseline, bool same_code = false);

/// "2.31× faster (2.25–2.40)", "the same (within 1.2%)", "identical code", "1.10× slower, inconclusive
/// (...)".
std::string describe(const Comparison& comparison);

/// The same as a sentence's predicate: "is 2.31× faster than pocl (2.25–2.40)".
std::string describe_against(const Comparison& comparison, std::string_view baseline = "");

/// "2.25–2.40"; empty when there are too few samples to bound it.
std::string describe_interval(const Ratio& ratio);

/// "1.25 ms ±0.8%"; without the interval when there is only one observation.
std::string describe(const Estimate& time);

}  // namespace kl
