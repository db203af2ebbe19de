#include "core/analysis/units.h"

#include <fmt/format.h>

#include <cmath>
#include <initializer_list>
#include <string_view>

namespace kl {
namespace {

double to_three_digits(double value) {
  if (value == 0 || !std::isfinite(value)) return value;
  const double scale = std::pow(10.0, std::floor(std::log10(std::abs(value))) - 2);
  return std::round(value / scale) * scale;
}

// Steps up a unit as soon as the rounded number would need four digits.
std::string scaled(double value, double step, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; unit + 1 != units.end() && std::abs(value) >= 999.5; ++unit) value /= step;
  return fmt::format("{} {}", format_number(value), *unit);
}

}  // namespace

std::string format_number(double value) {
  if (value == 0) return "0";
  if (!std::isfinite(value)) return fmt::format("{}", value);
  if (std::abs(value) < 1e-3 || std::abs(value) >= 1e9) return fmt::format("{:.2e}", value);
  const double rounded = to_three_digits(value);
  if (std::abs(rounded) >= 99.95) return format_count(std::round(rounded));
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(std::abs(rounded)) + 1e-9));
  return fmt::format("{:.{}f}", rounded, decimals);
}

std::string format_count(double value) {
  if (value != std::floor(value) || std::abs(value) >= 1e15) return fmt::format("{:g}", value);
  std::string digits = fmt::format("{:.0f}", std::abs(value));
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return value < 0 ? "-" + digits : digits;
}

std::string format_time(double nanoseconds) {
  return scaled(nanoseconds, 1000, {"ns", "µs", "ms", "s"});
}

std::string format_flops(double per_second) {
  return scaled(per_second / 1e6, 1000, {"MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s"});
}

std::string format_bandwidth(double bytes_per_second) {
  return scaled(bytes_per_second / 1e6, 1000, {"MB/s", "GB/s", "TB/s"});
}

std::string format_bytes(double bytes) {
  if (bytes < 1000) return fmt::format("{:.0f} B", bytes);
  return scaled(bytes / 1024, 1024, {"KiB", "MiB", "GiB", "TiB"});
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
      return format_bytes(value);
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
