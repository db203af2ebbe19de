#pragma once

#include "core/run/launch/trial.h"

namespace kl {

/// Writes the buffers that the trial's launch changed as .npy files, under names that no other cell has.
/// Does nothing when `folder` is empty.
void save_outputs(Trial& trial, const Experiment& experiment, const std::filesystem::path& folder);

}  // namespace kl
