#pragma once

#include <string>
#include <vector>

#include "core/model/outline.h"
#include "core/model/proposal.h"

namespace kl {

/// A tuning parameter whose values were proposed.
struct Knob {
  std::string name;
  std::uint64_t value = 0;  ///< The user's own.
  bool is_size = false;     ///< It may be an extent of the work-group.
  bool is_factor = false;   ///< It may be the work of each work-item.
};

/// Gives values to try to the tuning parameters that have only one, and to the macros that are named like
/// tuning knobs. The `settled` names are left alone.
std::vector<Knob> propose_knobs(Proposal& proposal, const Outline& outline,
                                const std::vector<std::string>& settled);

/// A tuning parameter with `first`, and then the `others` once each.
Parameter starting_at(const std::string& name, std::uint64_t first, const std::vector<std::uint64_t>& others);

/// "16, and 4, 8, 32".
std::string describe_values(const Parameter& parameter, const std::string& zero = "0");

}  // namespace kl
