#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>
#include "core/support/exact.h"

/// Numbers for people, with three significant digits and a decimal point in every locale.
namespace kl {

enum class Unit { none, nanoseconds, flops_per_second, bytes_per_second, bytes, ratio, fraction };

std::string format_number(double value);                ///< "0.0123", "12.3", "12,300", "1.23e-07"
std::string format_count(Exact value);                  ///< Whole numbers in full: "16,384".
std::string format_time(double nanoseconds);            ///< "1.23 ms"
std::string format_bytes(std::uint64_t bytes);          ///< "1.50 MiB"
std::string format_flops(double per_second);            ///< "41.2 GFLOP/s"
std::string format_bandwidth(double bytes_per_second);  ///< "12.0 GB/s"
std::string format_ratio(double ratio);                 ///< "2.31×"
std::string format_percent(double fraction);            ///< "87%", "1.5%"
std::string format_value(double value, Unit unit);
/// The shortest text that reads back as the same number; whole numbers have no point or exponent.
std::string format_exact(Exact value);

/// A time in UTC, by a pattern of strftime's.
std::string format_utc(std::time_t time, const char* pattern);

}  // namespace kl
