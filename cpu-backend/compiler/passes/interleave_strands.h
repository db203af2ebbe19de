#pragma once

#include "cpu-backend/compiler/ir/region.h"
#include "cpu-backend/compiler/target/optimiser.h"
#include "cpu-backend/compiler/tiling.h"

namespace kl::cpu {

/// Turns a region that runs one work-item into one that runs all of a tile's, of which `region.strands` take
/// turns at the iterations of the loop round `cut`. A work-item that leaves the loop runs on alone, until it
/// or the next one comes to the cut again. Each strand needs its own copy of the private arrays.
void interleave_strands(const Region& region, llvm::Instruction& cut, const TileRule& tiling,
                        Optimiser& optimiser);

}  // namespace kl::cpu
