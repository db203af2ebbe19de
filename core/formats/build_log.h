#pragma once

#include <string>
#include <string_view>
#include <vector>
#include "core/model/build.h"

namespace kl {

/// The messages in a driver's or compiler's log. Drivers' names for the program become `main_file`.
std::vector<Diagnostic> parse_diagnostics(std::string_view log, const std::string& main_file);

}  // namespace kl
