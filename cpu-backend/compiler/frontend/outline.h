#pragma once

#include <string>
#include <string_view>

#include "cpu-backend/compiler/frontend/build_options.h"

/// What tools can learn about a source, whether or not it compiles. docs/driver.md gives the JSON.
namespace kl::cpu {

/// The names in `#include` and `__has_include`, in every branch. No macro is expanded and no file is read.
std::string list_includes(const std::string& source);

/// The headers and macros that a build lacks, and what each kernel uses.
std::string outline(std::string_view source, const BuildOptions& options);

}  // namespace kl::cpu
