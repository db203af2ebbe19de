#pragma once

#include "core/run/inspect/cost_model.h"

namespace kl {

/// What would make one kernel faster. Each gain is a share of this kernel's time. `holds_doubles` says
/// whether any of its data is in double precision.
std::vector<Advice> advise(const Demand& demand, const KernelProfile& kernel, const Gpu& gpu,
                           bool holds_doubles);

/// A smaller gain is not worth a reader's time, and is within what the model gets wrong.
inline constexpr double least_gain = 0.1;

}  // namespace kl
