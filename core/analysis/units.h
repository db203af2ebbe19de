#pragma once

#include <string>

#include "core/support/units.h"

/// The figures of tables and charts, beyond those of core/support/units.h.

namespace kl {

enum class Unit { none, nanoseconds, flops_per_second, bytes_per_second, bytes, ratio, fraction };

std::string format_number(double value);                ///< "0.0123", "12.3", "12,300", "1.23e-07"
std::string format_count(double value);                 ///< Whole numbers in full: "16,384".
std::string format_flops(double per_second);            ///< "41.2 GFLOP/s"
std::string format_bandwidth(double bytes_per_second);  ///< "12.0 GB/s"
std::string format_ratio(double ratio);                 ///< "2.31×"
std::string format_percent(double fraction);            ///< "87%", "1.5%"

std::string format_value(double value, Unit unit);

}  // namespace kl
