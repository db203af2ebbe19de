#include "core/support/paths.h"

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
  const char* home = std::getenv("HOME");
  return fs::path(home != nullptr ? home : "/nonexistent") / under_home / "kernel-lab";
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

}  // namespace kl
