#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cpu-backend/compiler/launch_layout.h"

namespace kl::cpu {

/// What lies in a thread's scratch memory.
struct MemoryPlan {
  std::uint64_t bytes = scratch_margin;                         ///< reserved so far
  std::uint64_t alignment = PreparedLaunch::scratch_alignment;  ///< that its start must have
  std::uint64_t private_bytes = 0;                              ///< of one work-item's arrays
  std::uint64_t private_slots = 1;                              ///< how many copies of them there are
  std::uint64_t bundled_bytes = 0;  ///< of one group's local variables, if groups are bundled
  std::vector<TalliedArgument> tallies;

  void require_alignment(std::uint64_t wanted) { alignment = std::max(alignment, wanted); }

  /// Gives the offset of `size` more bytes.
  std::uint64_t reserve(std::uint64_t size, std::uint64_t wanted = PreparedLaunch::scratch_alignment) {
    require_alignment(wanted);
    const std::uint64_t offset = llvm::alignTo(bytes, wanted);
    bytes = offset + size;
    return offset;
  }
};

}  // namespace kl::cpu
