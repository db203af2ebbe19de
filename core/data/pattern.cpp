#include "core/data/pattern.h"

#include "core/model/scalar_types.h"

namespace kl {
namespace {

/// SplitMix64's finaliser. A counter through it gives each number without the ones before.
std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

double fraction(std::uint64_t stream, std::uint64_t index) {
  return static_cast<double>(
             static_cast<std::int64_t>(mix(stream + (index + 1) * 0x9E3779B97F4A7C15) >> 11)) *
         0x1p-53;
}

/// A double cannot hold every 64-bit integer. All other types are computed in double precision, which is the
/// same on every machine.
template <class T>
using Arithmetic = std::conditional_t<std::is_integral_v<T> && sizeof(T) == 8, Exact, double>;

template <class T, class Number>
T random_number(Number low, Number high, double part) {
  const Number value = low + part * (high - low);
  const T number = convert<T>(std::is_integral_v<T> ? std::floor(value) : value);
  // Rounding to a narrow float can reach the excluded end.
  return static_cast<Number>(number) < high ? number : convert<T>(low);
}

template <class T>
void fill_component(const Pattern& pattern, const ElementType& type, std::size_t component,
                    std::span<char> bytes) {
  const std::size_t count = bytes.size() / type.size;
  const std::size_t width = type.components.size();
  const std::size_t stride = type.size;
  char* const first = bytes.data() + type.components[component].offset;
  const auto each = [&](auto number) {
    for (std::size_t i = 0; i < count; ++i) store<T>(number(i * width + component), first + i * stride);
  };
  const std::uint64_t stream = mix(pattern.seed);
  using Number = Arithmetic<T>;
  const auto start = static_cast<Number>(pattern.first);
  const auto second = static_cast<Number>(pattern.second);
  switch (pattern.kind) {
    case Pattern::Kind::constant:
      return each([value = convert<T>(start)](std::size_t) { return value; });
    case Pattern::Kind::counting:
      return each([=](std::size_t i) { return convert<T>(start + second * static_cast<Number>(i)); });
    case Pattern::Kind::random:
      return each([=](std::size_t i) { return random_number<T>(start, second, fraction(stream, i)); });
  }
}

}  // namespace

void fill_pattern(const Pattern& pattern, const ElementType& type, std::span<char> bytes) {
  for (std::size_t component = 0; component < type.components.size(); ++component) {
    with_type(type.components[component].scalar,
              [&](auto zero) { fill_component<decltype(zero)>(pattern, type, component, bytes); });
  }
}

double random_fraction(std::uint64_t seed, std::uint64_t index) {
  return fraction(mix(seed), index);
}

}  // namespace kl
