#include "core/data/tolerance.h"

#include <limits>
#include <vector>

namespace kl {
namespace {

constexpr std::uint64_t most_surveyed = 4096;
/// An update may be off by a sixteenth of its typical step, but by no less than the rounding of a few
/// operations, and no more than that of a short loop of them.
constexpr double share_of_step = 1.0 / 16;
constexpr double fewest_roundings = 4;
constexpr double most_roundings = 64;

double median_or_zero(std::vector<double>& values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Devices may flush float and double subnormals to zero. Stores of halves keep them.
double underflow(Scalar scalar) {
  if (scalar == Scalar::f16) return 0x1p-24;
  return scalar == Scalar::f32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
}

}  // namespace

double default_rtol(Scalar scalar, bool relaxed) {
  if (scalar == Scalar::f16) return relaxed ? 4e-2 : 1e-2;
  // Relaxed maths lets single-precision sin and cos be off by 2^-11.
  if (scalar == Scalar::f32) return relaxed ? 2e-3 : 1e-4;
  if (scalar == Scalar::f64) return relaxed ? 1e-7 : 1e-9;
  return 0;
}

double epsilon(Scalar scalar) {
  if (scalar == Scalar::f16) return 0x1p-10;
  return scalar == Scalar::f32 ? 0x1p-23 : 0x1p-52;
}

Allowance::Allowance(const BufferData& expected, const BufferData* input, std::size_t component,
                     const Tolerance& tolerance) {
  const Scalar scalar = expected.type.components[component].scalar;
  rtol = tolerance.relative.value_or(default_rtol(scalar, tolerance.relaxed));
  atol = tolerance.absolute.value_or(is_float(scalar) && rtol > 0 ? underflow(scalar) : 0);
  if (!is_float(scalar)) return;

  std::vector<double> sizes;
  std::vector<double> steps;
  const std::uint64_t stride = (expected.count() / most_surveyed) | 1;
  for (std::uint64_t i = 0; i < expected.count(); i += stride) {
    const double value = expected.value(i, component);
    if (!std::isnormal(value)) continue;
    sizes.push_back(std::abs(value));
    const double step = input != nullptr ? std::abs(1 - input->value(i, component) / value) : 0;
    if (std::isnormal(step)) steps.push_back(step);
  }
  typical = median_or_zero(sizes);
  follows_change = input != nullptr && !tolerance.relative;
  const double launches = std::max(1.0, static_cast<double>(tolerance.launches));
  rounding = std::clamp(share_of_step * median_or_zero(steps), fewest_roundings * epsilon(scalar),
                        most_roundings * std::sqrt(launches) * epsilon(scalar));
}

}  // namespace kl
