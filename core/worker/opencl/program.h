#pragma once

#include "core/worker/backend/backend.h"
#include "core/worker/opencl/target.h"

namespace kl::worker {

std::unique_ptr<Program> build_program(const Target& target, const protocol::BuildRequest& request);

}  // namespace kl::worker
