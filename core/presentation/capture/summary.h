#pragma once

#include "core/model/capture.h"
#include "core/presentation/table.h"

/// The words and tables of a capture and of a replay.
namespace kl {

/// A kernel's name, or "Uploads" and so on.
std::string work_label(const CapturedWork& work);
Colour work_colour(const Capture& capture, std::size_t work);

/// What the time went on, and what bounds it.
std::vector<std::string> capture_conclusions(const Capture& capture);

/// A row for each of Capture::work, in order, but for kernels after the first `most_kernels` that have no
/// experiment.
Table capture_table(const Capture& capture, std::size_t most_kernels = SIZE_MAX);

std::vector<std::string> replay_conclusions(const Capture& before, const Capture& after);
/// The kernels that were edited or have an experiment.
Table replay_table(const Capture& before, const Capture& after);

}  // namespace kl
