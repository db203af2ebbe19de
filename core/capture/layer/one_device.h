#pragma once

#include "core/capture/layer/driver.h"

namespace kl::layer {

/// Shows the program only the chosen device, whether it asks for a GPU or for a CPU.
void intercept_devices(cl_icd_dispatch& table);

}  // namespace kl::layer
