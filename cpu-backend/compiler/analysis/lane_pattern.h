#pragma once

#include "cpu-backend/compiler/analysis/shapes.h"

namespace kl::cpu {

/// Each lane's likely distance in bytes from the first, where shifts and masks by constants make that the
/// same for every vector, as in `i / 2` or `i ^ 1`. Empty otherwise. This is a guess, which the code must
/// test.
llvm::SmallVector<std::int64_t, 64> likely_pattern(const llvm::Value* address, const Shapes& shapes,
                                                   unsigned width);

}  // namespace kl::cpu
