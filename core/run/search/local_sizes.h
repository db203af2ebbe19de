#pragma once

#include <map>

#include "core/model/signature.h"
#include "core/run/search/knobs.h"

namespace kl {

/// Makes each launch's local size follow the knobs that it equals or, where the kernel leaves it free, gives
/// it tuning parameters of its own. `kernels` are by variant.
void propose_local_sizes(Proposal& proposal,
                         const std::map<std::string, std::vector<KernelSignature>>& kernels,
                         const std::vector<Knob>& knobs);

}  // namespace kl
