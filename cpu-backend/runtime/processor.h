#pragma once

#include <cstdint>
#include <string>

namespace kl::cpu {

/// What the device's queries say about the host's processor. A figure that is not known is 0.
struct Processor {
  std::string name;
  std::uint32_t pci_vendor = 0;
  unsigned megahertz = 0;
  unsigned vector_bytes = 0;
  unsigned cache_line_bytes = 0;
  std::uint64_t cache_bytes = 0;  ///< of the last level
};

const Processor& host_processor();

}  // namespace kl::cpu
