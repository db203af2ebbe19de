#include "core/data/pattern.h"

#include "core/data/scalar_types.h"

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

template <class T>
T random_number(const Pattern& pattern, double part) {
  const double value = pattern.first + part * (pattern.second - pattern.first);
  const T number = convert<T>(std::is_integral_v<T> ? std::floor(value) : value);
  // Rounding to a narrow float can reach the excluded end.
  return static_cast<double>(number) < pattern.second ? number : convert<T>(pattern.first);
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
  switch (pattern.kind) {
    case Pattern::Kind::constant:
      return each([value = convert<T>(pattern.first)](std::size_t) { return value; });
    case Pattern::Kind::counting:
      return each(
          [=](std::size_t i) { return convert<T>(pattern.first + pattern.second * static_cast<double>(i)); });
    case Pattern::Kind::random:
      return each([=](std::size_t i) { return random_number<T>(pattern, fraction(stream, i)); });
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
