#pragma once

#include <limits>

namespace kl {

/// A double, or any 64-bit integer: seeds and masks have more digits than a double keeps.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

/// Up to this, a double holds every whole number.
inline constexpr double largest_safe_integer = 0x1p53;

}  // namespace kl
