#pragma once

#include <vector>

#include "core/run/device_search.h"

namespace kl {

/// Searches one problem on the devices of its starting cells, one device after another. Returns the cells to
/// check and measure afresh: the best, the starting points, and the best for all devices. Throws Cancelled.
std::vector<std::size_t> run_searches(const SearchContext& context, const std::vector<std::size_t>& starts);

}  // namespace kl
