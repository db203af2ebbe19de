#pragma once

#include "core/capture/recording.h"
#include "core/run/lab.h"

namespace kl {

/// Which kernels get an experiment. With neither, those that matter do.
struct KernelChoice {
  std::vector<std::string> kernels;
  std::optional<std::size_t> top;
  std::uint64_t launch = 0;  ///< The one that the layer was told to capture, for saying why there is none.
};

/// Writes FOLDER/KERNEL/ for each chosen kernel, and FOLDER/capture.json. A kernel that cannot have an
/// experiment gets its obstacle. The lab builds each source, to learn its arguments, and may launch it: see
/// rounding.h.
Capture write_experiments(Recording recording, const KernelChoice& choice,
                          const std::filesystem::path& folder, Lab& lab, const std::stop_token& stop,
                          const std::function<void(const Progress&)>& progress);

/// The hash of a text file of an experiment, or "" if it is gone.
std::string hash_of_file(const std::filesystem::path& file);

}  // namespace kl
