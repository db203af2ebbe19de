#pragma once

#include <memory>
#include <string>

#include "core/worker/backend/backend.h"

namespace kl::worker {

/// Runs what the ICD loader finds. `library` is the one driver that it was given, for explaining a failure.
std::unique_ptr<Backend> make_opencl_backend(std::string library);

}  // namespace kl::worker
