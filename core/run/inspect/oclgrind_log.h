#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/build.h"

namespace kl {

/// The faults in Oclgrind's output, once for each kind and source line. A race is listed at both of its
/// lines.
std::vector<Diagnostic> parse_oclgrind_log(std::string_view log, const std::string& main_file);

}  // namespace kl
