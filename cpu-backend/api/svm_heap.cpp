#include "cpu-backend/api/svm_heap.h"

#include <bit>
#include <memory>
#include "cpu-backend/compiler/specialisation.h"

namespace kl::cpu {

void* SvmHeap::allocate(std::size_t size, std::size_t alignment) {
  std::size_t room = size + (alignment > HostMemory::alignment ? alignment : 0);
  HostMemory memory(room);
  void* start = memory.data();
  std::align(alignment, size, start, room);
  const std::scoped_lock lock(mutex_);
  allocations_.emplace(std::bit_cast<std::uintptr_t>(start), Allocation{std::move(memory), size});
  return start;
}

void SvmHeap::free(const void* pointer) {
  const std::scoped_lock lock(mutex_);
  allocations_.erase(std::bit_cast<std::uintptr_t>(pointer));
}

MemoryRange SvmHeap::find(const void* pointer) const {
  const auto address = std::bit_cast<std::uintptr_t>(pointer);
  const std::scoped_lock lock(mutex_);
  const auto below = allocations_.lower_bound(address);
  if (below == allocations_.end() || address - below->first >= below->second.size) return {};
  return {std::bit_cast<const std::byte*>(below->first), below->second.size};
}

MemoryRange SvmHeap::reach_of(const void* pointer) const {
  if (!pointer) return {};
  const std::uintptr_t misalignment =
      std::bit_cast<std::uintptr_t>(pointer) % Specialisation::memory_alignment;
  const MemoryRange whole = find(pointer);
  if (whole.size == 0)
    return {std::bit_cast<const std::byte*>(Specialisation::memory_alignment + misalignment),
            PTRDIFF_MAX / 2};
  const std::size_t before = misalignment == 0 ? 0 : Specialisation::memory_alignment - misalignment;
  return {whole.begin - before, whole.size + before};
}

}  // namespace kl::cpu
