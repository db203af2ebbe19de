#pragma once

#include <filesystem>
#include <map>

#include "core/model/capture.h"
#include "core/model/recorded_launch.h"

/// Reads the journal that the layer wrote.
namespace kl {

struct Recording {
  Capture capture;  ///< Without experiments. Every kernel that could not be captured has its obstacle.
  std::map<std::size_t, RecordedLaunch> launches;  ///< By the index of their work, with whole paths.
};

/// One for each process that reached the layer.
std::vector<std::filesystem::path> process_folders(const std::filesystem::path& journal);
bool is_still_recording(const std::filesystem::path& journal);

/// Adds to what is known of the run. What a crash or a full disk cut short is passed over.
Recording read_recording(const std::filesystem::path& journal, Capture run);

}  // namespace kl
