#include "core/support/paths.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace kl {
namespace fs = std::filesystem;
namespace {

const fs::path& prefix() {
  static const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return folder;
}

fs::path user_folder(const char* variable, const char* under_home) {
  const char* chosen = std::getenv(variable);
  if (chosen != nullptr && chosen[0] == '/') return fs::path(chosen) / "kernel-lab";
  return fs::path(home_folder()) / under_home / "kernel-lab";
}

/// Whether a path can begin after this text, which may be JSON. "/mnt" and "1.0f" are no such places.
bool may_precede_path(std::string_view text) {
  constexpr std::array endings{" ", "\"", "'", "\n", "\t", "=",   ":",  ",",
                               "(", "[",  "<", "%",  "-I", "\\n", "\\t"};
  return text.empty() || std::ranges::any_of(endings, [&](const char* end) { return text.ends_with(end); });
}

}  // namespace

std::string_view lab_version() {
  return KL_VERSION;
}

fs::path program_path(std::string_view name) {
  return prefix() / "bin" / name;
}
fs::path builtin_driver_path() {
  return prefix() / "lib" / "libkernel-lab-cpu.so";
}
fs::path kernels_folder() {
  return prefix() / "share" / "kernel-lab" / "kernels";
}
fs::path resources_folder() {
  return prefix() / "share" / "kernel-lab" / "resources";
}

fs::path config_folder() {
  return user_folder("XDG_CONFIG_HOME", ".config");
}
fs::path data_folder() {
  return user_folder("XDG_DATA_HOME", ".local/share");
}
fs::path cache_folder() {
  return user_folder("XDG_CACHE_HOME", ".cache");
}

std::string home_folder() {
  const char* home = std::getenv("HOME");
  return home != nullptr && home[0] == '/' ? (fs::path(home) / "").lexically_normal().parent_path()
                                           : "/nonexistent";
}

std::string without_home(std::string_view text, std::string_view home) {
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; home.size() > 1 && (at = text.find(home, at)) != std::string_view::npos;) {
    // With the steps up that lead to it, as in "../../home/me".
    const std::size_t start = text.substr(0, at).find_last_not_of("./") + 1;
    at += home.size();
    const bool is_whole = at == text.size() || text.substr(at, 1).find_first_of("/\"\\") == 0;
    if (!is_whole || start < copied || !may_precede_path(text.substr(0, start))) continue;
    result.append(text, copied, start - copied) += '~';
    copied = at;
  }
  return result.append(text, copied);
}

fs::path with_home(const std::string& path) {
  return path == "~" || path.starts_with("~/") ? home_folder() + path.substr(1) : path;
}

}  // namespace kl
