#pragma once

#include "core/run/guess/guess.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// Tries the guess in watched runs, and changes what the user did not give until the kernel stays in bounds
/// and writes an output. Returns whether it does; `findings` say so, or what it still needs.
bool repair(const Session& session, Guess& guess);

}  // namespace kl
