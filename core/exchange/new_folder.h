#pragma once

#include <filesystem>

#include "core/support/error.h"
#include "core/support/files.h"

namespace kl {

/// For writing many files without replacing any of the user's. Throws Error if the folder has anything in it.
inline void make_new_folder(const std::filesystem::path& folder) {
  std::error_code absent;
  if (std::filesystem::exists(folder, absent) && !std::filesystem::is_empty(folder, absent)) {
    throw Error("'" + folder.string() + "' is not empty; name a new folder");
  }
  make_folder(folder);
}

}  // namespace kl
