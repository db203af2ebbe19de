#pragma once

#include "core/run/guess/guess.h"

namespace kl {

/// The guess's experiment, with a sentence in `assumptions` for all that the user did not give, and its
/// `text`.
Experiment to_experiment(Guess guess);

}  // namespace kl
