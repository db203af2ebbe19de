#pragma once

#include "cpu-backend/compiler/analysis/shapes.h"
#include "cpu-backend/compiler/specialisation.h"

namespace kl::cpu {

/// Joins each work-item's accesses to neighbouring bytes, such as the fields of a record, into single
/// accesses of up to 16 bytes: an integer, or a vector of words. One access for each lane and a transposition
/// then replace several gathers or scatters. Says whether anything changed, which outdates `shapes`.
bool combine_accesses(llvm::Function& function, const Shapes& shapes, const Specialisation& facts);

}  // namespace kl::cpu
