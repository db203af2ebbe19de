#pragma once

#include <string>
#include <string_view>

#include "core/model/experiment.h"

namespace kl {

/// A source with its includes written in place from Experiment::files, and #line directives so that every
/// driver's messages name the user's files and lines. One text means that no driver can serve a stale header
/// from its cache, and that a remote worker needs no files. An include that is not among the files is left to
/// the driver. `options` are searched for -I.
std::string expand_source(const Experiment& experiment, const std::string& source, std::string_view options);

/// The text with its comments turned into spaces.
std::string without_comments(std::string_view text);

/// The key in Experiment::files of a path as written in the experiment.
std::string file_key(const std::string& path);

}  // namespace kl
