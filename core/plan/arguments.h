#pragma once

#include <vector>

#include "core/model/experiment.h"
#include "core/model/job.h"
#include "core/model/signature.h"

namespace kl {

/// What an argument's expression can refer to at one launch.
struct ArgumentScope {
  const Experiment& experiment;
  const Values& values;
  const std::vector<std::uint32_t>& places;  ///< The buffer that each name means after the swaps so far.
};

/// Matches a step's arguments to the kernel's parameters. Throws Error where they do not fit.
std::vector<ArgumentSpec> bind_arguments(const Step& step, const KernelSignature& kernel,
                                         const ArgumentScope& scope);

/// A baseline's arguments, which have no signature to be checked against.
std::vector<ArgumentSpec> bind_arguments(const Baseline& baseline, const ArgumentScope& scope);

}  // namespace kl
