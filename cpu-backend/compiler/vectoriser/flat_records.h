#pragma once

#include <llvm/ADT/SmallPtrSet.h>

#include "cpu-backend/compiler/analysis/shapes.h"

namespace kl::cpu {

/// The loads and stores of adjacent records that need no transposition, because the code between them
/// treats every word of a record alike, as `out[i] = a * x[i] + y[i]` does on `float4`. Their "words" can
/// then simply be consecutive vectors of memory.
llvm::SmallPtrSet<const llvm::Value*, 8> find_flat_records(const Shapes& shapes);

}  // namespace kl::cpu
