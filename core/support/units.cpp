#include "core/support/units.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

namespace kl {
namespace {

template <class... Format>
std::string spelled(double value, Format... format) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, format...).ptr};
}

std::string scaled(double value, double step, std::span<const char* const> prefixes, std::string_view unit) {
  std::size_t index = 0;
  // From 999.5 the three digits would round up to four.
  for (; std::abs(value) >= 999.5 && index + 1 < prefixes.size(); ++index) value /= step;
  return format_significant(value) + " " + prefixes[index] + std::string(unit);
}

}  // namespace

std::string format_significant(double value) {
  if (value == 0) return "0";
  if (!std::isfinite(value)) return spelled(value);
  std::string scientific = spelled(value, std::chars_format::scientific, 2);
  const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
  if (exponent < -3 || exponent > 6) return scientific;
  std::from_chars(scientific.data(), scientific.data() + scientific.size(), value);
  return spelled(value, std::chars_format::fixed, std::max(0, 2 - exponent));
}

std::string format_time(double nanoseconds) {
  static constexpr std::array prefixes{"n", "µ", "m", ""};
  return scaled(nanoseconds, 1000, prefixes, "s");
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1000) return std::to_string(bytes) + " B";
  static constexpr std::array prefixes{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  return scaled(static_cast<double>(bytes), 1024, prefixes, "B");
}

std::string format_rate(double per_second, std::string_view unit) {
  static constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  return scaled(per_second, 1000, prefixes, std::string(unit) + "/s");
}

std::string format_exact(double value) {
  if (value == std::trunc(value) && std::abs(value) < 1e20)
    return spelled(value + 0.0, std::chars_format::fixed, 0);
  return spelled(value);
}

}  // namespace kl
