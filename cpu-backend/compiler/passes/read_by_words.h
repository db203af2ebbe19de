#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Where work-items walk along rows of bytes or shorts, each for its own length, a loop keeps the aligned
/// word that it is in. That word lies on the element's page, and one gather then serves several iterations.
/// Unrolling would do the same, but would leave each lane its own remainder.
void read_rows_by_words(TiledItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
