#pragma once

#include <filesystem>

#include "core/model/capture.h"

namespace kl {

inline constexpr int capture_format = 1;
inline constexpr const char* capture_file_name = "capture.json";
/// The latest replay, in the same format.
inline constexpr const char* replay_file_name = "replay.json";

/// In the journal too.
template <class Io>
void fields(Io& io, LaunchShape& s) {
  io("global", s.global)("local", s.local)("local_bytes", s.local_bytes);
}

/// Both throw Error.
void save_capture(const Capture& capture, const std::filesystem::path& file);
Capture load_capture(const std::filesystem::path& file);

}  // namespace kl
