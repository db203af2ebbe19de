#pragma once

#include <string>
#include <string_view>

#include "core/model/build.h"

namespace kl::worker {

/// Adds to the build's listing in that language, up to the limit on generated code.
void append_listing(Build& build, CodeLanguage language, std::string_view text);

/// Assembly or PTX without its sections of debugging data. The .file and .loc lines stay.
std::string without_debug_sections(std::string_view assembly);

/// A hash of assembly or PTX that ignores comments and source positions.
std::string instructions_hash(std::string_view assembly);

/// Cuts a log at its limit, and says so. It loses this machine's home folder, which a lab elsewhere cannot
/// know.
std::string bounded_log(std::string_view log);

}  // namespace kl::worker
