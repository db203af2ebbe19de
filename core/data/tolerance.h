#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "core/model/buffer_data.h"

namespace kl {

/// What the experiment and the cells say about a buffer's comparison. docs/checking.md has the rules.
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;
  bool any_order = false;
  bool relaxed = false;        ///< Fast maths or native_* functions on either side: wider defaults.
  std::uint64_t launches = 1;  ///< Each rounds what it updates once more.
};

double default_rtol(Scalar scalar, bool relaxed);
/// The distance from 1 to the next number of a floating-point type.
double epsilon(Scalar scalar);

/// The error that one component of a buffer may have with no further excuse.
struct Allowance {
  /// `input` is what the buffer held before the launch, or null where that says nothing about the output.
  Allowance(const BufferData& expected, const BufferData* input, std::size_t component,
            const Tolerance& tolerance);

  double operator()(double expected, double input) const {
    const double size = std::abs(expected);
    if (!follows_change || !std::isfinite(input)) return atol + rtol * size;
    return atol + std::min(rtol * size, rtol * std::abs(expected - input) + rounding * size);
  }

  double rtol = 0;
  double atol = 0;
  /// By default `rtol` applies to what the kernel changed, and the rest of a number may only be rounded.
  bool follows_change = false;
  double rounding = 0;  ///< Relative to the number's size.
  double typical = 0;   ///< The median magnitude of the finite numbers that are not zero.
};

}  // namespace kl
