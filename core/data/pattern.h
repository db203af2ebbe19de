#pragma once

#include <cstdint>
#include <span>
#include "core/model/job.h"

namespace kl {

/// Writes every component of every element. Padding is left as it is.
void fill_pattern(const Pattern& pattern, const ElementType& type, std::span<char> bytes);

/// The `index`-th number in [0, 1) of the seed's sequence.
double random_fraction(std::uint64_t seed, std::uint64_t index);

}  // namespace kl
