#pragma once

#include <string>
#include <string_view>

namespace kl {

/// Whether a source is SPIR-V, by its name. The lab holds a module as assembly, so that it is text like any
/// other source.
bool is_spirv_source(std::string_view file);
bool is_spirv_binary(std::string_view bytes);

/// Each undoes the other. They throw Error, at a place in `file`.
std::string disassemble_spirv(std::string_view bytes, const std::string& file);
std::string assemble_spirv(std::string_view text, const std::string& file);

}  // namespace kl
