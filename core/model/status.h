#pragma once

#include <string_view>

namespace kl {

enum class Status { ok, wrong, disputed, build_failed, launch_failed, crashed, timeout, skipped, cancelled };
std::string_view to_string(Status status);  ///< As in the file: "build-failed".
/// Everything but ok, skipped and cancelled.
bool is_failure(Status status);

/// What a cell was doing when it failed.
enum class Stage {
  none,
  connect,
  start,
  build,
  allocate,
  fill,
  upload,
  arguments,
  launch,
  download,
  inspect,
  release
};
std::string_view to_string(Stage stage);  ///< Empty for `none`.

}  // namespace kl
