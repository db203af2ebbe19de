#pragma once

#include <filesystem>
#include "core/model/settings.h"

namespace kl {

/// settings.toml in config_folder().
std::filesystem::path settings_path();
/// The defaults when the file does not exist. Throws Error for a mistake or a newer format.
Settings load_settings(const std::filesystem::path& path = settings_path());
void save_settings(const Settings& settings, const std::filesystem::path& path = settings_path());

}  // namespace kl
