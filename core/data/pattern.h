#pragma once

#include <cstdint>
#include <span>

#include "core/data/element_type.h"

namespace kl {

/// A fill that any machine can make from a few numbers, with the same bytes everywhere.
struct Pattern {
  enum class Kind { constant, counting, random };
  Kind kind = Kind::constant;
  double first = 0;   ///< The value, the start, or the lowest.
  double second = 0;  ///< The step, or the excluded highest.
  std::uint64_t seed = 0;
};

/// Writes every component of every element. Padding is left as it is.
void fill_pattern(const Pattern& pattern, const ElementType& type, std::span<char> bytes);

/// The `index`-th number in [0, 1) of the seed's sequence.
double random_fraction(std::uint64_t seed, std::uint64_t index);

}  // namespace kl
