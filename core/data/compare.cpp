#include "core/data/compare.h"

#include <algorithm>
#include <limits>

#include "core/data/excuses.h"
#include "core/data/sorting.h"
#include "core/model/scalar_types.h"

namespace kl {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// An update may carry a few times the relative error of the large numbers that are computed afresh.
constexpr double update_margin = 4;
/// A number is strained from this many roundings, and this many times the relative error of the large ones.
constexpr double strained_roundings = 16;
constexpr double strained_ratio = 8;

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

class Comparison {
public:
  Comparison(const BufferData& actual, const BufferData& expected, const BufferData* input,
             const Tolerance& tolerance, const std::vector<NoiseGauge>& gauges)
      : actual_(actual), expected_(expected), input_(input), tolerance_(tolerance), gauges_(gauges) {}

  Difference run() {
    difference_.buffer = actual_.name;
    for (std::size_t component = 0; component < expected_.type.components.size(); ++component) {
      with_type(expected_.type.components[component].scalar,
                [&](auto zero) { add<decltype(zero)>(component); });
    }
    // The errors that pass must be small beside what the kernel was to change: under half of it.
    difference_.too_coarse = changed_ > 0 && (input_would_pass_ || 4 * tolerated_ >= changed_);
    return difference_;
  }

private:
  template <class T>
  Number number(std::uint64_t element, std::size_t component) const {
    const ElementType& type = expected_.type;
    const std::size_t offset = element * type.size + type.components[component].offset;
    const T actual = load<T>(&actual_.bytes[offset]);
    const T expected = load<T>(&expected_.bytes[offset]);
    const T input = input_ != nullptr ? load<T>(&input_->bytes[offset]) : T{};
    return {element * type.components.size() + component, static_cast<double>(actual),
            static_cast<double>(expected), static_cast<double>(input), absolute_error(actual, expected)};
  }

  /// The worst relative error that passes among the large numbers that are computed afresh.
  template <class T>
  double plain_error(std::size_t component, const Allowance& allowance) const {
    double worst = 0;
    for (std::uint64_t i = 0, count = expected_.count(); i < count; ++i) {
      const Number n = number<T>(i, component);
      if (n.error == 0 || n.size() < allowance.typical || n.is_update() || !std::isfinite(n.error)) continue;
      if (n.error <= allowance.rtol * n.size()) worst = std::max(worst, n.error / n.size());
    }
    return worst;
  }

  template <class T>
  void add(std::size_t component) {
    const Scalar scalar = expected_.type.components[component].scalar;
    Allowance allowance(expected_, input_, component, tolerance_);
    const double plain = is_float(scalar) ? plain_error<T>(component, allowance) : 0;
    allowance.rounding = std::max(allowance.rounding, update_margin * plain);
    const double strain =
        std::max(strained_roundings * epsilon(scalar), std::min(strained_ratio * plain, allowance.rtol / 4));
    if (worst_excess_ == 0)
      std::tie(difference_.rtol, difference_.atol) =
          std::pair(allowance.rtol, tolerance_.absolute.value_or(0));

    Evidence evidence;
    std::vector<std::uint64_t> suspects;
    difference_.compared += expected_.count();
    for (std::uint64_t i = 0, count = expected_.count(); i < count; ++i) {
      const Number n = number<T>(i, component);
      const double allowed = std::isfinite(n.expected) ? allowance(n.expected, n.input) : 0;
      if (std::isfinite(n.expected)) evidence.largest_size = std::max(evidence.largest_size, n.size());
      note_change(n, allowed);
      if (n.error == 0) continue;
      note_error(n, allowance, unit_in_last_place<T>(n.error < infinity ? n.size() : 0));
      if (n.error > allowed) {
        suspects.push_back(i);
        continue;
      }
      tolerated_ += Exact{n.error} * n.error;
      if (difference_.mismatches == 0) note_worst(n, allowance, n.error / allowed);
      if (n.is_update()) continue;
      evidence.largest_error = std::max(evidence.largest_error, n.error);
      if (n.error <= strain * n.size()) continue;
      ++evidence.strained;
      evidence.largest_strained_error = std::max(evidence.largest_strained_error, n.error);
    }

    const auto describe = [&](std::uint64_t element) { return number<T>(element, component); };
    const std::vector<Ruling> rulings =
        rule_on(suspects, describe, scalar, tolerance_, allowance, evidence, gauges_);
    for (std::size_t i = 0; i < suspects.size(); ++i) {
      difference_.unresolved += rulings[i] == Ruling::unresolved;
      if (rulings[i] != Ruling::wrong) continue;
      ++difference_.mismatches;
      const Number n = describe(suspects[i]);
      // By the error beside the component's typical number, so that a zero is not always the worst.
      const double scale = allowance.atol + allowance.rtol * std::max(n.size(), allowance.typical);
      note_worst(n, allowance, 2 + (scale > 0 && n.error < infinity ? n.error / scale : n.error));
    }
  }

  void note_change(const Number& n, double allowed) {
    if (input_ == nullptr || n.expected == n.input || (std::isnan(n.expected) && std::isnan(n.input))) return;
    const double change = std::abs(n.expected - n.input);
    changed_ += std::isfinite(change) ? Exact{change} * change : Exact{infinity};
    input_would_pass_ &= change <= allowed;
  }

  void note_error(const Number& n, const Allowance& allowance, double last_place) {
    // Far below the typical number, a relative error says little. Against zero it is the whole of the value.
    const double scale =
        std::max({n.size(), tolerance_.absolute.value_or(0), allowance.rtol * allowance.typical});
    const double relative = n.error == infinity ? infinity : n.error / (scale > 0 ? scale : n.error);
    difference_.max_absolute = std::max(difference_.max_absolute, n.error);
    difference_.max_relative = std::max(difference_.max_relative, relative);
    difference_.max_ulp = std::max(difference_.max_ulp, n.error / last_place);
  }

  void note_worst(const Number& n, const Allowance& allowance, double excess) {
    if (excess <= worst_excess_) return;
    worst_excess_ = excess;
    difference_.rtol = allowance.rtol;
    difference_.worst_element = n.index / expected_.type.components.size();
    difference_.worst_component = n.index % expected_.type.components.size();
    difference_.worst_actual = n.actual;
    difference_.worst_expected = n.expected;
  }

  const BufferData& actual_;
  const BufferData& expected_;
  const BufferData* input_;
  const Tolerance& tolerance_;
  const std::vector<NoiseGauge>& gauges_;
  Difference difference_;
  double worst_excess_ = 0;
  Exact changed_ = 0;    ///< The sum of the squares of what the reference changed.
  Exact tolerated_ = 0;  ///< The same of the errors that pass.
  bool input_would_pass_ = true;
};

}  // namespace

Difference compare_buffers(const BufferData& actual, const BufferData& expected, const Tolerance& tolerance,
                           const BufferData* input, const std::vector<NoiseGauge>& gauges) {
  if (tolerance.any_order)
    return Comparison(sorted(actual), sorted(expected), nullptr, tolerance, gauges).run();
  return Comparison(actual, expected, input, tolerance, gauges).run();
}

}  // namespace kl
