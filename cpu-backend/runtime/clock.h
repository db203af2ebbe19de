#pragma once

#include <chrono>
#include <cstdint>

namespace kl::cpu {

/// The device's clock, which is the host's monotonic one.
inline std::uint64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace kl::cpu
