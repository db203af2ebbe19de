#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/model/buffer_data.h"
#include "core/model/check.h"

namespace kl {

/// A float passes when |actual - expected| <= absolute + relative * |expected|. Integers match exactly.
/// What is left out takes the default of the number's type (docs/method.md).
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;
  bool any_order = false;
  bool fast_math = false;  ///< Widens the defaults.
};

/// Both must have the same type and size.
Difference compare_buffers(const BufferData& actual, const BufferData& expected, const Tolerance& tolerance);

}  // namespace kl
