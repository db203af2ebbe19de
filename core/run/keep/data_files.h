#pragma once

#include "core/model/experiment.h"

namespace kl {

/// Copies the experiment's small data files into it, for the results file, and notes the size and hash of
/// each large one. For an experiment from a results file it finds those again. Throws Error for one that is
/// missing or has changed.
void embed_data_files(Experiment& experiment);

}  // namespace kl
