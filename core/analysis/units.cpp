#include "core/analysis/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kl {

std::string format_number(double value) {
  if (value == 0) return "0";
  if (!std::isfinite(value)) return fmt::format("{}", value);
  if (std::abs(value) < 1e-3 || std::abs(value) >= 1e9) return fmt::format("{:.2e}", value);
  if (std::abs(value) < 999.5) return format_significant(value);
  const double scale = std::pow(10.0, std::floor(std::log10(std::abs(value))) - 2);
  return format_count(std::round(std::round(value / scale) * scale));
}

std::string format_count(double value) {
  if (value != std::floor(value) || std::abs(value) >= 1e15) return fmt::format("{:g}", value);
  std::string digits = fmt::format("{:.0f}", std::abs(value));
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  return value < 0 ? "-" + digits : digits;
}

std::string format_flops(double per_second) {
  return format_rate(per_second, "FLOP");
}

std::string format_bandwidth(double bytes_per_second) {
  return format_rate(bytes_per_second, "B");
}

std::string format_ratio(double ratio) {
  return format_number(ratio) + "×";
}

std::string format_percent(double fraction) {
  const double percent = fraction * 100;
  return fmt::format("{:.{}f}%", percent, std::abs(percent) < 9.95 && percent != 0 ? 1 : 0);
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

}  // namespace kl
