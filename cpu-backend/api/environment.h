#pragma once

#include <string_view>

// The environment variables that the API reads. Those of the disk cache are in its own file.

namespace kl::cpu {

/// `KERNEL_LAB_CPU_DEBUG`: whether to print the reason for each error code.
bool debug_wanted();

/// `KERNEL_LAB_CPU_THREADS`: how many of the `available` threads the device has.
unsigned wanted_threads(unsigned available);

/// `KERNEL_LAB_CPU_OPTIONS`: what to add to every build's options.
std::string_view extra_build_options();

}  // namespace kl::cpu
