#include "core/worker/opencl/disk_cache.h"

#include <cstdlib>
#include <ctime>

namespace kl::worker {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

/// By the clock that stamps files, which lags the precise one.
fs::file_time_type file_time_now() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return std::chrono::file_clock::from_sys(std::chrono::system_clock::from_time_t(now.tv_sec) +
                                           std::chrono::nanoseconds(now.tv_nsec));
}

}  // namespace

DiskCacheWatch::DiskCacheWatch(const Device& device) : started_(file_time_now()) {
  if (device.platform == "Portable Computing Language") {
    is_known_ = true;
    if (variable("POCL_KERNEL_CACHE") != "0")
      folder_ = variable("POCL_CACHE_DIR",
                         variable("XDG_CACHE_HOME", variable("HOME") + "/.cache") + "/pocl/kcache");
  } else if (device.platform == "NVIDIA CUDA") {
    is_known_ = true;
    entry_depth_ = 1;
    if (variable("CUDA_CACHE_DISABLE") != "1")
      folder_ = variable("CUDA_CACHE_PATH", variable("HOME") + "/.nv/ComputeCache");
  }
}

bool DiskCacheWatch::was_there_before(const fs::path& file) const {
  std::error_code error;
  return fs::last_write_time(file, error) < started_ && !error;
}

std::optional<bool> DiskCacheWatch::served_the_build() const {
  if (!is_known_) return std::nullopt;
  bool has_entries = false;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder_, error), end; !error && entry != end;
       entry.increment(error)) {
    // Temporary folders come and go beside those of the entries, whose names are one or two letters.
    const bool holds_entries = entry->path().filename().native().size() <= 2;
    if (entry.depth() == entry_depth_ || !holds_entries) entry.disable_recursion_pending();
    if (entry.depth() < entry_depth_ || !holds_entries) continue;
    if (!was_there_before(entry->path())) return false;
    has_entries = true;
  }
  return has_entries;
}

}  // namespace kl::worker
