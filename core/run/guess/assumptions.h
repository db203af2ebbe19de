#pragma once

#include "core/run/guess/guess.h"

namespace kl {

/// "16x16".
std::string spell_extents(const std::vector<Expression>& extents);

/// The guess's experiment, with a sentence in `assumptions` for all that the user did not give, and its
/// `text`.
Experiment to_experiment(Guess guess);

}  // namespace kl
