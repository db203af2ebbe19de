#pragma once

#include "core/run/launch/worker_cell.h"

/// Between tuning parameters and the source's macros. The experiment's `files` must hold its headers.
namespace kl {

/// Makes each tuning parameter set the macro of its name, where the source lacks or tests one.
void bind_tuning(const Session& session, Experiment& experiment);

/// Throws Error for a tuning parameter whose values would all measure the same thing.
void refuse_idle_tuning(const Session& session, const Experiment& experiment);

}  // namespace kl
