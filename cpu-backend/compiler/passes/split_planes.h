#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Lays a local array of vectors or structs out as *planes*, an array for each field, where neighbouring
/// work-items mostly compute with neighbouring elements. Their accesses then need no shuffles. So is a matrix
/// in which they mostly walk a row each, which is thus transposed.
void split_local_planes(TiledItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
