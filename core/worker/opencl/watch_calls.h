#pragma once

#include "core/model/job.h"
#include "core/support/json.h"
#include "core/worker/opencl/target.h"

/// The functions of cl_kl_watch. Each gives the driver's answer, and throws cl::Error or protocol::Failed.
namespace kl::worker {

Json watch_launch(const Target& target, const cl::Kernel& kernel, const LaunchSpec& spec,
                  const Json& request);
Json gpu_code(const Target& target, const cl::Kernel& kernel, const Json& request);
Json line_table(const Target& target, const cl::Kernel& kernel);

}  // namespace kl::worker
