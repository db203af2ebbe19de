#pragma once

#include "core/run/guess/guess.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// Adds the kernel of `other` to `first` as a variant, if it has the same signature and, from the same
/// inputs, stays in bounds and gives the same outputs. Both have been repaired. Returns whether it did.
bool join_as_variant(const Session& session, Guess& first, Guess& other);

}  // namespace kl
