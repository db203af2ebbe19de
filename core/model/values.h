#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include "core/support/exact.h"

namespace kl {

/// Parameters' values, in the experiment's order.
using Values = std::vector<std::pair<std::string, Exact>>;

/// The last of that name, so that a counter or an index can hide a parameter.
std::optional<Exact> find_exact(const Values& values, std::string_view name);
/// The same, rounded: for axes and sizes.
std::optional<double> find_value(const Values& values, std::string_view name);
/// "n=4096 wg=64".
std::string to_string(const Values& values);

}  // namespace kl
