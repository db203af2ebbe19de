#pragma once

#include <memory>

#include "core/worker/backend/backend.h"

namespace kl::worker {

/// Builds native baselines with the machine's compilers, and runs each as an executable of its own: fast
/// maths changes a whole process's floating-point mode, and OpenMP reads its settings once.
std::unique_ptr<Backend> make_native_backend();

}  // namespace kl::worker
