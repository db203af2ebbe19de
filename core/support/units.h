#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Numbers for people, with three significant digits and a decimal point in every locale.
namespace kl {

std::string format_significant(double value);                       ///< "0.0123", "12.3", "1230"
std::string format_time(double nanoseconds);                        ///< "1.23 ms"
std::string format_bytes(std::uint64_t bytes);                      ///< "1.50 MiB"
std::string format_rate(double per_second, std::string_view unit);  ///< "12.3 GFLOP/s" for unit "FLOP"
/// The shortest text that reads back as the same number; whole numbers have no point or exponent.
std::string format_exact(double value);

}  // namespace kl
