#include "core/data/noise.h"

#include <algorithm>
#include <cmath>

#include <numeric>
#include "core/data/pattern.h"
#include "core/data/tolerance.h"
#include "core/model/scalar_types.h"

namespace kl {
namespace {

/// An eighth of the response is what inputs that are off by about 32 units in the last place would give.
constexpr double share_of_response = 1.0 / 8;
/// As much as the default tolerance of a float widens.
constexpr double relaxed_widening = 20;
/// A few nudges see only a part of the rounding that is possible.
constexpr double roughness_margin = 8;
constexpr double updated_roughness_margin = 2;

/// In units in the last place: enough to stand out from the kernel's own rounding. A half has few bits to
/// spare.
double longest_step_of(Scalar scalar) {
  return scalar == Scalar::f16 ? 8 : 512;
}

template <class Float, class Bits>
void nudge_number(char* address, std::uint64_t units) {
  constexpr int fraction_bits = sizeof(Bits) == 2 ? 10 : sizeof(Bits) == 4 ? 23 : 52;
  constexpr auto one_exponent = std::uint64_t{1} << fraction_bits;
  const auto value = static_cast<double>(load<Float>(address));
  const auto bits = load<Bits>(address);
  const auto magnitude = static_cast<Bits>(bits << 1) / 2U;
  const bool is_count =
      value == std::floor(value) && std::abs(value) <= static_cast<double>(2 * one_exponent);
  if (std::isfinite(value) && magnitude >= 2 * one_exponent && !is_count)
    store(static_cast<Bits>(bits - units), address);
}

}  // namespace

void nudge(const ElementType& type, std::span<char> bytes, std::uint64_t seed, std::uint64_t steps) {
  std::uint64_t number = 0;
  for (std::size_t start = 0; start + type.size <= bytes.size(); start += type.size) {
    for (const Component& part : type.components) {
      if (!is_float(part.scalar)) continue;
      const double longest = longest_step_of(part.scalar);
      const std::uint64_t units =
          steps * static_cast<std::uint64_t>(longest * random_fraction(seed, number++));
      char* const address = &bytes[start + part.offset];
      if (part.scalar == Scalar::f16) nudge_number<Half, std::uint16_t>(address, units);
      if (part.scalar == Scalar::f32) nudge_number<float, std::uint32_t>(address, units);
      if (part.scalar == Scalar::f64) nudge_number<double, std::uint64_t>(address, units);
    }
  }
}

double spread_of_floats(const BufferData& data) {
  constexpr std::uint64_t most_sampled = 4096;
  std::vector<Exact> values;
  for (std::uint64_t i = 0; i < data.count(); i += (data.count() / most_sampled) | 1) {
    for (std::size_t component = 0; component < data.type.components.size(); ++component) {
      const double value = data.value(i, component);
      if (is_float(data.type.components[component].scalar) && std::isfinite(value)) values.push_back(value);
    }
  }
  if (values.empty() || std::ranges::min(values) == std::ranges::max(values)) return 0;
  const Exact mean = std::reduce(values.begin(), values.end()) / values.size();
  Exact squares = 0;
  for (const Exact value : values) squares += (value - mean) * (value - mean);
  return static_cast<double>(std::sqrt(squares / values.size()));
}

double widest_rounding(double rtol) {
  return std::min(10 * rtol, 0.01);
}

void Noise::add(const BufferData& plain, const BufferData& once, const BufferData& twice) {
  const std::size_t width = plain.type.components.size();
  response_.resize(plain.count() * width);
  roughness_.resize(response_.size());
  for (std::uint64_t number = 0; number < response_.size(); ++number) {
    const auto value = [&](const BufferData& data) { return data.value(number / width, number % width); };
    const double middle = value(once);
    const double first = middle - value(plain);
    const double second = value(twice) - middle;
    if (!std::isfinite(first) || !std::isfinite(second)) continue;
    response_[number] = std::max(response_[number], std::abs(first));
    roughness_[number] = std::max(roughness_[number], std::abs(second - first));
  }
}

double Noise::size_before_cancelling(std::uint64_t number, double size) const {
  // A number that does not cancel moves by about 1/30,000 of itself, and a double by far less.
  constexpr double least_share = 0.01;
  return response(number) >= least_share * size ? input_spread_ : 0;
}

double Noise::explains(std::uint64_t number, double own_input, Scalar scalar, bool relaxed) const {
  const double own_response = 2 * longest_step_of(scalar) * epsilon(scalar) * std::abs(own_input);
  const double by_inputs =
      share_of_response * (relaxed ? relaxed_widening : 1) * (response(number) - own_response);
  return std::max(by_inputs,
                  (own_input != 0 ? updated_roughness_margin : roughness_margin) * roughness(number));
}

}  // namespace kl
