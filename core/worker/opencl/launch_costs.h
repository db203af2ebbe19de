#pragma once

#include <functional>

#include "core/model/cell.h"
#include "core/worker/opencl/target.h"

namespace kl::worker {

/// Enqueues one launch. The event may be null.
using Enqueue = std::function<void(const cl::CommandQueue&, cl::Event*)>;

LaunchCosts measure_launch_costs(const Target& target, const Enqueue& enqueue);

}  // namespace kl::worker
