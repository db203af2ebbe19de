#include "cpu-backend/runtime/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <new>

namespace kl::cpu {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

/// From this size on, the faults and TLB misses that a huge page saves outweigh the memory that it wastes.
constexpr std::size_t min_mapped = huge_page / 2;

/// Kernels walk several buffers in step. If all began on a huge page's boundary, element i of each would
/// compete for one cache set. An odd number of 128-byte lines moves each to other sets, at every level.
constexpr std::size_t stagger_step = 41 * HostMemory::alignment;
constexpr std::size_t stagger_count = 32;

std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace

HostMemory::HostMemory(std::size_t size, Contents contents) : size_(size) {
  if (size > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
  if (size < min_mapped) {
    // Unlike a memset, calloc leaves alone the pages that are new from the system.
    std::size_t space = round_up(size + 1, alignment) + alignment;
    void* start = contents == Contents::zeros ? std::calloc(space, 1) : std::malloc(space);
    if (!start) throw std::bad_alloc();
    block_ = {start, Release{0}};
    data_ = static_cast<std::byte*>(std::align(alignment, size, start, space));
    return;
  }
  static std::atomic<std::size_t> allocations{0};
  const std::size_t stagger = (1 + allocations++ % stagger_count) * stagger_step;
  const std::size_t used = round_up(stagger + size, huge_page);
  std::size_t mapped = used + huge_page;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  block_ = {start, Release{mapped}};
  std::align(huge_page, used, start, mapped);
  // A short tail stays on small pages, so that a 2 MiB buffer does not take 4 MiB.
  madvise(start, (stagger + size + huge_page - min_mapped) / huge_page * huge_page, MADV_HUGEPAGE);
  data_ = static_cast<std::byte*>(start) + stagger;
}

void HostMemory::Release::operator()(void* block) const {
  if (mapped_bytes > 0) {
    munmap(block, mapped_bytes);
  } else {
    std::free(block);
  }
}

std::uint64_t usable_memory_bytes() {
  const auto physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  std::uint64_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(physical, limit) : physical;
}

}  // namespace kl::cpu
