#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include "cpu-backend/compiler/launch.h"
#include "cpu-backend/runtime/host_memory.h"

namespace kl::cpu {

/// A context's shared virtual memory. Kernels run in the host's address space, so this is ordinary memory
/// whose extents are remembered.
class SvmHeap {
public:
  /// Zeroed. `alignment` is a power of two. Throws `std::bad_alloc`.
  void* allocate(std::size_t size, std::size_t alignment);
  /// Does nothing for a pointer that `allocate` did not give.
  void free(const void* pointer);

  /// The allocation that `pointer` leads into, or an empty range.
  MemoryRange find(const void* pointer) const;
  /// A range that holds all that a kernel may reach from `pointer`, and whose start is aligned as that is.
  /// For memory from elsewhere, such as `malloc`, it is every address.
  MemoryRange reach_of(const void* pointer) const;

private:
  struct Allocation {
    HostMemory memory;
    std::size_t size;
  };

  mutable std::mutex mutex_;
  std::map<std::uintptr_t, Allocation, std::greater<>> allocations_;
};

}  // namespace kl::cpu
