#pragma once

#include "core/protocol/messages.h"
#include "core/worker/opencl/target.h"

namespace kl::worker {

struct Compiled {       // NOLINT(bugprone-exception-escape): assigning a handle releases one, which can throw
  cl::Program program;  ///< What holds the kernels.
  cl::Program object;   ///< Of the request's own source, if that was linked with others.
  cl_int code = CL_SUCCESS;
  std::string log;
};

/// The options that the driver gets for a source with these.
std::string driver_options(const Target& target, const protocol::BuildRequest& request,
                           const std::string& options);

/// Builds the source or, with linked ones, compiles each and links them. Headers are looked for from the
/// working folder.
Compiled compile(const Target& target, const protocol::BuildRequest& request);

}  // namespace kl::worker
