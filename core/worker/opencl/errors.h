#pragma once

#include <CL/opencl.hpp>
#include <string>

#include "core/protocol/messages.h"

namespace kl::worker {

/// "CL_OUT_OF_RESOURCES".
std::string error_name(cl_int code);

/// Names the call and the error, with its likely cause. `context` says what the call was for.
protocol::Failure failure_of(const cl::Error& error, const std::string& context = "");

}  // namespace kl::worker
