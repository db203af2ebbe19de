#pragma once

#include "cpu-backend/api/kernel.h"
#include "cpu-backend/api/queue.h"

namespace kl::cpu {

struct CheckedLaunch {
  KernelFunction* function;
  NdRange range;  ///< the first local extent is 0 if the driver is to choose
};

/// Fails as `clEnqueueNDRangeKernel` would for these sizes and the kernel's arguments.
CheckedLaunch checked_launch(const Queue& queue, const Kernel& kernel, cl_uint dimensions,
                             const size_t* offset, const size_t* global, const size_t* local);

}  // namespace kl::cpu
