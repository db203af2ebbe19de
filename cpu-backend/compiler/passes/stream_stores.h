#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Marks the stores to huge buffers that the kernel never reads. Written past the caches, their lines need
/// not be fetched first, and would not have stayed until the next kernel anyway.
void mark_streaming_stores(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
