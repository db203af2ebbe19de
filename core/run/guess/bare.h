#pragma once

#include "core/model/source_reading.h"
#include "core/run/guess/guess.h"
#include "core/run/launch/worker_cell.h"

/// The experiments that a bare kernel file stands for.
namespace kl {

/// One guess for each kernel that the overrides choose, in the file's order. Runs nothing.
std::vector<Guess> guess_launches(const SourceReading& reading, Overrides overrides);

/// Those guesses, tried and repaired, with the kernels that give the same outputs as variants of one
/// experiment. A source that no device builds gives an experiment whose cells fail to build.
std::vector<Experiment> try_launches(const Session& session, const SourceReading& reading,
                                     const Overrides& overrides);

/// An experiment that began as a guess, with the sizes that its first launch needs. Its `assumptions` say
/// what the watched run showed. Throws Error for a launch of another form.
Experiment fit_sizes(const Session& session, const Experiment& experiment, const KernelSignature& kernel);

}  // namespace kl
