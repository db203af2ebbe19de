#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"

namespace kl {

/// What an experiment's results say, in plain-text sentences.
struct Conclusions {
  /// Never empty. A fault that puts cells in doubt comes first, then the answer to the experiment's question,
  /// then whatever else the cells show.
  std::vector<std::string> sentences;
  /// Reasons for doubt: failures, unchecked outputs, unfair comparisons, mistyped flags, noise.
  std::vector<std::string> warnings;
};

Conclusions conclude(const Analysis& analysis, std::string_view experiment);

/// For several experiments, how the OpenCL devices compare over all of them. Otherwise empty.
std::vector<std::string> conclude_overall(const Analysis& analysis);

/// The question as people ask it: "Is OpenCL on a CPU as fast as native code?".
std::string_view question_text(Question question);

}  // namespace kl
