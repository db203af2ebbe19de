#pragma once

#include <compare>
#include <string>
#include <vector>

#include "core/analysis/changes.h"

namespace kl {

/// Something about a launch that differs between two matched cells, and that their key does not show.
struct LaunchChange {
  std::string experiment;
  std::string what;  ///< "the local size", "the argument alpha".
  std::string was;
  std::string now;

  auto operator<=>(const LaunchChange&) const = default;
};

/// Each once: sizes, arguments, macros, inputs and the seed.
std::vector<LaunchChange> find_launch_changes(const Results& before, const Results& after,
                                              const Changes& changes);

}  // namespace kl
