#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/analysis/analysis.h"

/// The winners of tuning, for the user's own program. docs/tuning.md gives the formats.
namespace kl {

enum class WinnersFormat { text, header, json };
std::string_view to_string(WinnersFormat format);
/// By the extension: .txt, .h, .hpp or .json. Throws Error for another.
WinnersFormat winners_format_of(const std::filesystem::path& path);

/// Of the experiments that the `cells` belong to, on their devices. Throws Error if none has a winner.
std::string export_winners(const Analysis& analysis, const Cells& cells, WinnersFormat format);

}  // namespace kl
