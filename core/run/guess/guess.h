#pragma once

#include "core/experiment/overrides.h"
#include "core/model/signature.h"

namespace kl {

/// A launch for a kernel that has no experiment, with `assumptions` and `text` filled in.
/// `source` comes from load_source. The overrides are applied, and replace the guesses that they cover.
Experiment guess_experiment(const Experiment& source, const KernelSignature& kernel,
                            const Overrides& overrides = {});

}  // namespace kl
