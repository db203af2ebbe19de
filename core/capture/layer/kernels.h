#pragma once

#include "core/capture/layer/driver.h"

namespace kl::layer {

/// Follows kernels' arguments, and times, captures or replaces their launches.
void intercept_kernels(cl_icd_dispatch& table);

}  // namespace kl::layer
