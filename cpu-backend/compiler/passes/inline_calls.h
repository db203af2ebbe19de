#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Leaves the kernel as the module's only function body, since barriers and ids must be seen where they act.
/// Drops `restrict` and type-based alias facts, which are untrue across barriers and in much GPU code.
void inline_calls(SourceKernel& stage, const ProgramContext& context);

/// The same, except that a large function that would be copied many times becomes a subroutine, if it can.
/// Which ones do depends on the source alone, and so does their arithmetic.
void inline_cheap_calls(SourceKernel& stage, const ProgramContext& context);

/// Expands the calls of subroutines that are given an image whose format is known, since most of their code
/// then folds away.
void inline_image_calls(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
