#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Finds the buffers that the kernel only accumulates into, such as counters, histograms and grids: every
/// access is the same atomic operation, and its result is unused. Each thread then keeps a tally of its own
/// in scratch memory, with plain instructions, and those are added to the buffer when the launch ends.
/// An update outside the tally, which a launch may leave empty, still goes where the kernel aimed it.
void tally_atomics(TiledItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
