#pragma once

#include <filesystem>

#include "core/editing/toml_document.h"
#include "core/model/outline.h"

/// Edits of an experiment's [defines].
namespace kl {

/// Gives a macro what was typed: an expression if it is one of the document's parameters, else text.
void set_macro_value(TomlDocument& document, const std::string& name, std::string_view typed);

/// Makes a tuning parameter of its name go through `values`. In `local_dimensions`, local sizes that have its
/// present value follow it.
void tune_macro(TomlDocument& document, const MacroUse& macro, const std::vector<std::string>& values,
                const std::vector<std::size_t>& local_dimensions);

/// Sorts a host program's option string into macros, include folders and `options`. `file` is the document's.
void set_host_options(TomlDocument& document, const std::filesystem::path& file, std::string_view text);

}  // namespace kl
