#pragma once

#include "core/exchange/import.h"
#include "core/run/lab.h"

namespace kl {

/// Integers must match exactly, but those that a kernel makes from floats, such as fixed-point sums, differ
/// between drivers as floats do. This launches the kernel on `device` with its float inputs nudged in their
/// last bits, and gives an `atol` to each integer output that moves a little. One that moves far, as an index
/// may, stays exact.
void allow_for_rounding(Imported& imported, const std::string& device, Lab& lab, const std::stop_token& stop);

}  // namespace kl
