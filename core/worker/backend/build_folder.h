#pragma once

#include <map>

#include "core/protocol/messages.h"
#include "core/support/files.h"

namespace kl::worker {

/// The headers of one build, in a private folder for the compiler to work in. The kernel's inotify tells
/// which of them it opens, so no compiler has to.
class BuildFolder {
public:
  explicit BuildFolder(const protocol::BuildRequest& request);

  const std::filesystem::path& path() const { return path_; }
  /// Their keys, once the build has ended. `compiler` is any name that tells it from others.
  std::vector<std::string> headers_read(const std::string& compiler) const;

private:
  TemporaryFolder root_;
  std::filesystem::path path_;
  std::string identity_;
  std::map<int, std::string> watched_;
};

}  // namespace kl::worker
