#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Makes the function that runs one work-item: the work-item functions become parameters or, like the
/// arguments that the version is specialised on, constants, and `barrier` becomes a stop.
WorkItem bind_launch(SourceKernel kernel, const LaunchContext& context);

}  // namespace kl::cpu
