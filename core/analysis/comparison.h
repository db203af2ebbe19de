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

}  // namespace kl
