#pragma once

#include "core/capture/layer/driver.h"

namespace kl::layer {

/// Times every command that moves data, and collects the times wherever the program has waited. Call it after
/// intercept_events.
void intercept_commands(cl_icd_dispatch& table);

}  // namespace kl::layer
