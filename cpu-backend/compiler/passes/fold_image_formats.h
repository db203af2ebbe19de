#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Replaces reads of an image's format with the format that the version is specialised on.
void fold_image_formats(WorkItem& stage, const LaunchContext& context);

}  // namespace kl::cpu
