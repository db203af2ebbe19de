#pragma once

#include <functional>

#include "core/capture/environment.h"
#include "core/capture/journal/journal.h"
#include "core/capture/recording.h"

namespace kl {

struct ProgramRun {
  int status = 0;         ///< As from waitpid.
  std::string unreached;  ///< Why no process reached the layer, or "".
};

/// Runs a program under the layer, which writes into the new folder `journal`. The program gets this
/// process's descriptors and terminal, and the signals that ask this process to end. So the caller must have
/// no other thread. `say` is told of a wait for processes that outlive the program. Throws Error when it
/// cannot be started.
ProgramRun run_under_layer(const std::vector<std::string>& command, journal::Instructions instructions,
                           const std::optional<DeviceChoice>& device, const std::filesystem::path& journal,
                           const std::function<void(const std::string&)>& say);

/// What that left, even if the lab was killed meanwhile.
Recording read_run(const std::filesystem::path& journal);

}  // namespace kl
