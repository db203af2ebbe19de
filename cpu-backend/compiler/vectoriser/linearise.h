#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// Emits the whole region that `b.shapes` describes at the insertion point, and leaves that at its end. The
/// region's parameters must be defined.
///
/// Uniform branches stay branches. Divergent ones become masks: each block runs if any lane is due there,
/// and a loop runs while any lane is left in it. Phis become variables, which SROA must then promote.
void emit_wide_region(WideBuilder& b);

/// The same for a subroutine with one return, and the lanes of `mask`. Gives its results, if it has any.
llvm::Value* emit_wide_subroutine(WideBuilder& b, const Mask& mask);

}  // namespace kl::cpu
