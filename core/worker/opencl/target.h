#pragma once

#include <CL/opencl.hpp>
#include <string>

#include "core/model/device.h"

namespace kl::worker {

/// A device, or some of its compute units, ready for work. It lasts as long as the server.
struct Target {  // NOLINT(bugprone-exception-escape): assigning a handle releases one, which can throw
  Device description;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;  ///< In order, with profiling.
  std::string options;     ///< What the driver needs in every build for this target.
  std::string domain;

  /// Whether the driver has the built-in driver's extension.
  bool explains() const { return description.has_extension("cl_kl_explain"); }
};

}  // namespace kl::worker
