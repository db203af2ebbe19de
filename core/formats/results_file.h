#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include "core/model/results.h"

namespace kl {

inline constexpr int results_format = 1;

/// What is for anyone has "~" in place of the user's home folder. The window's history is for its owner.
enum class Audience { owner, anyone };

std::string to_json_text(const Results& results, Audience audience = Audience::anyone);
/// Throws Error, naming `file`, for anything but a results file of this or an older format. Runs nothing.
Results parse_results(std::string_view text, const std::string& file);
Results load_results(const std::filesystem::path& path, Audience audience = Audience::owner);
/// Atomic.
void save_results(const Results& results, const std::filesystem::path& path,
                  Audience audience = Audience::anyone);

}  // namespace kl
