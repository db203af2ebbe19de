#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "core/data/compare.h"

/// Tells rounding from mistakes among the floats that are outside their allowance.
namespace kl {

/// One number of a comparison.
struct Number {
  std::uint64_t index = 0;  ///< Counts components across elements.
  double actual = 0;
  double expected = 0;
  double input = 0;
  double error = 0;  ///< Infinite where only one side is finite.

  double size() const { return std::abs(expected); }
  /// Most of it is what the buffer held before.
  bool is_update() const { return std::abs(expected - input) < size() / 2; }
  double updated_input() const { return is_update() ? input : 0; }
};

/// What the numbers that pass show about a component's rounding.
struct Evidence {
  double largest_size = 0;
  double largest_error = 0;
  /// Small numbers that pass, but with a far greater relative error than the large ones. They show an
  /// absolute error, such as that of a sine near its zeros, which smaller numbers still may share.
  std::uint64_t strained = 0;
  double largest_strained_error = 0;
};

enum class Ruling : std::uint8_t { wrong, unresolved, rounding };

/// A ruling for each of the `suspects`, which `number` describes.
std::vector<Ruling> rule_on(const std::vector<std::uint64_t>& suspects,
                            const std::function<Number(std::uint64_t)>& number, Scalar scalar,
                            const Tolerance& tolerance, const Allowance& allowance, const Evidence& evidence,
                            const std::vector<NoiseGauge>& gauges);

}  // namespace kl
