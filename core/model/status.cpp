#include "core/model/status.h"

#include <array>

namespace kl {

std::string_view to_string(Status status) {
  static constexpr std::array names{"ok",      "wrong",   "disputed", "build-failed", "launch-failed",
                                    "crashed", "timeout", "skipped",  "cancelled"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view to_string(Stage stage) {
  static constexpr std::array names{"",       "connect",   "start",  "build",    "allocate", "fill",
                                    "upload", "arguments", "launch", "download", "inspect",  "release"};
  return names.at(static_cast<std::size_t>(stage));
}

bool is_failure(Status status) {
  return status != Status::ok && status != Status::skipped && status != Status::cancelled;
}

}  // namespace kl
