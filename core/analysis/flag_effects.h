#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace kl {

/// What a flag set did to one launch on one device.
struct FlagEffect {
  std::size_t cell = 0;
  std::size_t baseline = 0;              ///< The same launch with no flags, or else with the first flag set.
  std::optional<Comparison> comparison;  ///< Empty unless both are sound.
  std::optional<bool> code_changed;      ///< Empty when the driver shows no code.
};

/// One for each of `cells` that has a baseline among them, unless either did not run.
std::vector<FlagEffect> flag_effects(const Analysis& analysis, const Cells& cells);

/// Of those, one for each device, variant and flag set: the one whose baseline is fastest.
std::vector<FlagEffect> leading_flag_effects(const Analysis& analysis, const Cells& cells);

}  // namespace kl
