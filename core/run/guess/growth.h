#pragma once

#include <cstdint>
#include <vector>

#include "core/model/experiment.h"

namespace kl {

/// A size as a polynomial in the side of a launch: the coefficients, the constant first.
using Growth = std::vector<std::uint64_t>;

/// From the sizes that were needed at evenly spaced sides. It is never below one of them. Where they lie on
/// a polynomial it is that, less any negative terms; otherwise it is one term with room to spare.
Growth fit_growth(const std::vector<std::uint64_t>& sides, const std::vector<std::uint64_t>& sizes);

/// With the extents' names for the side: "width * height + 2 * width + 1".
std::string spell_growth(const Growth& growth, const std::vector<Expression>& extents);

}  // namespace kl
