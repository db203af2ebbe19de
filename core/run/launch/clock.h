#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kl {

/// Why the driver's event times cannot be the kernel's, or "". The samples are pairs, of `launches` launches
/// each.
std::string doubt_clock(const std::vector<double>& kernel_ns, const std::vector<double>& wall_ns,
                        std::uint64_t launches);

}  // namespace kl
