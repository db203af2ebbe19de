#pragma once

#include <string>

#include "core/analysis/winners.h"

namespace kl {

/// All that was chosen for a cell: "tiled TILE=16 local=auto -cl-mad-enable".
std::string describe_setting(const Analysis& analysis, std::size_t index);

/// "On pocl, the best of 100 tries is ..., at 1.20 ms. It is 2.31× faster than the starting point..."
std::string describe_winner(const Analysis& analysis, const Winner& winner);

/// "The best single setting for all devices is ..."
std::string describe_compromise(const Analysis& analysis, const Compromise& compromise);

}  // namespace kl
