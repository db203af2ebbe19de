#pragma once

#include <functional>

namespace kl::cpu {

/// Starts `job` on a thread of its own, reusing one that is idle. A job may block, or run for long, without
/// holding up another. Throws if no thread can be started.
void run_in_background(std::function<void()> job);

}  // namespace kl::cpu
