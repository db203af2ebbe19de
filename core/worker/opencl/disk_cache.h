#pragma once

#include <filesystem>
#include <optional>

#include "core/model/device.h"

namespace kl::worker {

/// PoCL and NVIDIA cache builds on disk without saying when they use one. A build that they compile leaves a
/// new entry, so one that leaves none was served from the cache. Make this just before the build.
class DiskCacheWatch {
public:
  explicit DiskCacheWatch(const Device& device);

  /// Empty for a driver whose cache is unknown.
  std::optional<bool> served_the_build() const;
  bool was_there_before(const std::filesystem::path& file) const;

private:
  bool is_known_ = false;
  std::filesystem::path folder_;  ///< Empty when the cache is switched off.
  int entry_depth_ = 0;           ///< How far below it are the folders that hold entries.
  std::filesystem::file_time_type started_;
};

}  // namespace kl::worker
