#pragma once

#include <CL/opencl.hpp>

#include "core/model/device.h"

namespace kl::worker {

/// Everything but the id, the machine and the driver, which the lab knows.
Device describe_device(const cl::Device& device);

}  // namespace kl::worker
