#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/data/buffer_data.h"

namespace kl {

/// A float passes when |actual - expected| <= absolute + relative * |expected|. Integers match exactly.
/// What is left out takes the default of the number's type (docs/method.md).
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;
  bool any_order = false;
  bool fast_math = false;  ///< Widens the defaults.
};

/// How one buffer differs from its reference. An error is infinite where only one side is finite.
struct Difference {
  std::string buffer;
  std::uint64_t compared = 0;    ///< Numbers, not elements.
  std::uint64_t mismatches = 0;  ///< Numbers outside the tolerance.
  double max_absolute = 0;
  double max_relative = 0;
  double max_ulp = 0;
  double rtol = 0;  ///< The tolerances applied to the worst number.
  double atol = 0;
  /// The number that is furthest out, measured in tolerances.
  std::uint64_t worst_element = 0;
  std::uint64_t worst_component = 0;
  double worst_actual = 0;
  double worst_expected = 0;
};

/// Both must have the same type and size.
Difference compare_buffers(const BufferData& actual, const BufferData& expected, const Tolerance& tolerance);

}  // namespace kl
