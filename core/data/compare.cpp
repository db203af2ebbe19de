#include "core/data/compare.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "core/model/scalar_types.h"

namespace kl {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double default_tolerance(Scalar scalar, bool fast_math) {
  if (scalar == Scalar::f16) return fast_math ? 4e-2 : 1e-2;
  // Relaxed maths lets single-precision sin and cos be off by 2^-11.
  if (scalar == Scalar::f32) return fast_math ? 2e-3 : 1e-4;
  return fast_math ? 1e-7 : 1e-9;
}

/// The median magnitude of the non-zero finite numbers. The default absolute tolerance scales with it, so
/// that it neither waves through a buffer of tiny numbers nor fails sums that cancel in a buffer of large
/// ones.
double typical_magnitude(const BufferData& data, std::size_t component) {
  std::vector<double> magnitudes;
  const std::uint64_t step = (data.count() / 4096) | 1;
  for (std::uint64_t i = 0; i < data.count(); i += step) {
    const double magnitude = std::abs(data.value(i, component));
    if (magnitude > 0 && magnitude < infinity) magnitudes.push_back(magnitude);
  }
  // Against all zeros there is no scale but the unit.
  if (magnitudes.empty()) return 1e-2;
  const auto middle = magnitudes.begin() + static_cast<std::ptrdiff_t>((magnitudes.size() - 1) / 2);
  std::nth_element(magnitudes.begin(), middle, magnitudes.end());
  return *middle;
}

/// The spacing of the type's numbers at `value`.
template <class T>
double unit_in_last_place(double value) {
  if constexpr (std::is_integral_v<T>) return 1;
  constexpr int digits = sizeof(T) == 2 ? 11 : sizeof(T) == 4 ? 24 : 53;
  constexpr int lowest = sizeof(T) == 2 ? -14 : sizeof(T) == 4 ? -126 : -1022;
  return std::ldexp(1.0, std::max(value == 0 ? lowest : std::ilogb(value), lowest) - digits + 1);
}

template <class T>
double absolute_error(T actual, T expected) {
  if constexpr (std::is_integral_v<T>) {
    // Exact even where a double cannot tell the two apart.
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<Unsigned>(static_cast<Unsigned>(std::max(actual, expected)) -
                                 static_cast<Unsigned>(std::min(actual, expected)));
  } else {
    const auto a = static_cast<double>(actual);
    const auto e = static_cast<double>(expected);
    if (a == e || (std::isnan(a) && std::isnan(e))) return 0;
    return std::isfinite(a) && std::isfinite(e) ? std::abs(a - e) : infinity;
  }
}

struct Comparison {
  const BufferData& actual;
  const BufferData& expected;
  Difference difference;
  double worst_excess = 0;

  template <class T>
  void add(std::size_t component, double rtol, double atol) {
    if (worst_excess == 0 && rtol + atol > 0) {
      difference.rtol = rtol;
      difference.atol = atol;
    }
    const std::size_t stride = expected.type.size;
    const std::size_t offset = expected.type.components[component].offset;
    const std::uint64_t count = expected.count();
    difference.compared += count;
    for (std::uint64_t i = 0; i < count; ++i) {
      const T got = load<T>(actual.bytes.data() + i * stride + offset);
      const T wanted = load<T>(expected.bytes.data() + i * stride + offset);
      const double error = absolute_error(got, wanted);
      if (error == 0) continue;
      const double size = error < infinity ? std::abs(static_cast<double>(wanted)) : 0;
      const double allowed = atol + rtol * size;
      difference.mismatches += error > allowed;
      difference.max_absolute = std::max(difference.max_absolute, error);
      // Below atol a number is as good as zero, and against zero the error is the whole of the actual value.
      const double scale = std::max(size, atol);
      difference.max_relative = std::max(difference.max_relative, scale > 0          ? error / scale
                                                                  : error < infinity ? 1
                                                                                     : error);
      difference.max_ulp = std::max(difference.max_ulp, error / unit_in_last_place<T>(size));
      const double excess = allowed > 0 ? error / allowed : 2 + error;
      if (excess <= worst_excess) continue;
      worst_excess = excess;
      difference.rtol = rtol;
      difference.atol = atol;
      difference.worst_element = i;
      difference.worst_component = component;
      difference.worst_actual = static_cast<double>(got);
      difference.worst_expected = static_cast<double>(wanted);
    }
  }
};

/// Negative, zero or positive. NaNs come last.
int order(Scalar scalar, const char* left, const char* right) {
  return with_type(scalar, [&](auto zero) {
    using T = decltype(zero);
    using Key = std::conditional_t<std::is_integral_v<T>, T, double>;
    const auto a = static_cast<Key>(load<T>(left));
    const auto b = static_cast<Key>(load<T>(right));
    return a < b ? -1 : b < a ? 1 : int{std::isnan(a)} - int{std::isnan(b)};
  });
}

BufferData sorted(const BufferData& data) {
  std::vector<const char*> elements(data.count());
  for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = data.bytes.data() + i * data.type.size;
  std::ranges::sort(elements, [&](const char* a, const char* b) {
    for (const Component& part : data.type.components) {
      if (const int sign = order(part.scalar, a + part.offset, b + part.offset)) return sign < 0;
    }
    return false;
  });
  BufferData result{data.name, data.type, data.shape, {}};
  result.bytes.reserve(data.bytes.size());
  for (const char* element : elements) result.bytes.append(element, data.type.size);
  return result;
}

Difference compare_in_order(const BufferData& actual, const BufferData& expected,
                            const Tolerance& tolerance) {
  Comparison comparison{actual, expected, {.buffer = actual.name}};
  for (std::size_t component = 0; component < expected.type.components.size(); ++component) {
    const Scalar scalar = expected.type.components[component].scalar;
    double rtol = 0;
    double atol = 0;
    if (is_float(scalar)) {
      const double usual = default_tolerance(scalar, tolerance.fast_math);
      rtol = tolerance.relative.value_or(usual);
      atol = tolerance.absolute ? *tolerance.absolute
                                : std::min(rtol, usual) * typical_magnitude(expected, component);
    }
    with_type(scalar, [&](auto zero) { comparison.add<decltype(zero)>(component, rtol, atol); });
  }
  return comparison.difference;
}

}  // namespace

Difference compare_buffers(const BufferData& actual, const BufferData& expected, const Tolerance& tolerance) {
  if (tolerance.any_order) return compare_in_order(sorted(actual), sorted(expected), tolerance);
  return compare_in_order(actual, expected, tolerance);
}

}  // namespace kl
