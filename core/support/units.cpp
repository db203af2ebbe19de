#include "core/support/units.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

namespace kl {

namespace {

/// From here on, three digits would round up to four.
constexpr double rounds_to_a_thousand = 999.5;

template <class Number, class... Format>
std::string spelled(Number value, Format... format) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, format...).ptr};
}

bool is_integer(Exact value) {
  return value == std::trunc(value) && std::abs(value) < 1e20;
}

std::string scaled(double value, double step, std::span<const char* const> prefixes, std::string_view unit) {
  std::size_t index = 0;
  for (; std::abs(value) >= rounds_to_a_thousand && index + 1 < prefixes.size(); ++index) value /= step;
  return format_number(value) + " " + prefixes[index] + std::string(unit);
}

std::string rate(double per_second, std::string_view unit) {
  static constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  return scaled(per_second, 1000, prefixes, unit);
}

}  // namespace

std::string format_number(double value) {
  if (value == 0) return "0";
  if (!std::isfinite(value)) return spelled(value);
  std::string scientific = spelled(value, std::chars_format::scientific, 2);
  const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
  if (exponent < -3 || exponent >= 9) return scientific;
  std::from_chars(scientific.data(), scientific.data() + scientific.size(), value);
  return exponent >= 2 ? format_count(value) : spelled(value, std::chars_format::fixed, 2 - exponent);
}

std::string format_count(Exact value) {
  if (!is_integer(value)) return spelled(static_cast<double>(value), std::chars_format::general, 6);
  std::string digits = format_exact(std::abs(value));
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  return value < 0 ? "-" + digits : digits;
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

std::string format_flops(double per_second) {
  return rate(per_second, "FLOP/s");
}

std::string format_bandwidth(double bytes_per_second) {
  return rate(bytes_per_second, "B/s");
}

std::string format_ratio(double ratio) {
  return format_number(ratio) + "×";
}

std::string format_percent(double fraction) {
  const double percent = fraction * 100;
  const bool has_one_digit = percent != 0 && std::abs(percent) < 9.95;
  return spelled(percent, std::chars_format::fixed, has_one_digit ? 1 : 0) + "%";
}

std::string format_value(double value, Unit unit) {
  switch (unit) {
    case Unit::nanoseconds:
      return format_time(value);
    case Unit::flops_per_second:
      return format_flops(value);
    case Unit::bytes_per_second:
      return format_bandwidth(value);
    case Unit::bytes:
      return format_bytes(static_cast<std::uint64_t>(std::max(value, 0.0)));
    case Unit::ratio:
      return format_ratio(value);
    case Unit::fraction:
      return format_percent(value);
    case Unit::none:
      break;
  }
  return value == std::floor(value) ? format_count(value) : format_number(value);
}

std::string format_exact(Exact value) {
  // Adding zero drops the sign of -0.
  return is_integer(value) ? spelled(value + 0, std::chars_format::fixed, 0)
                           : spelled(static_cast<double>(value));
}

std::string format_utc(std::time_t time, const char* pattern) {
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, ::gmtime_r(&time, &parts))};
}

}  // namespace kl
