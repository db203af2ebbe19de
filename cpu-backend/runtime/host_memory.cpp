#include "cpu-backend/runtime/host_memory.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <new>

#include "cpu-backend/runtime/mapping_pool.h"
#include "cpu-backend/runtime/transfer.h"

namespace kl::cpu {
namespace {

/// From this size on, the faults and TLB misses that a huge page saves outweigh the memory that it wastes.
constexpr std::size_t min_mapped = Mapping::huge_page / 2;

/// Kernels walk several buffers in step. If all began on a huge page's boundary, element i of each would
/// compete for one cache set. An odd number of 128-byte lines moves each to other sets, at every level.
constexpr std::size_t stagger_step = 41 * HostMemory::alignment;
constexpr std::size_t stagger_count = 32;

std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace

HostMemory::HostMemory(std::size_t size, Contents contents, ThreadTeam* team) : size_(size) {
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
  // With room for any stagger, the same size always takes the same mapping.
  const Mapping mapping = take_mapping(stagger_count * stagger_step + size);
  block_ = {mapping.start, Release{mapping.bytes}};
  data_ = mapping.start + stagger;
  if (!mapping.is_used) return;
  // Kernels that read a little beyond their buffer should not see another's data either.
  std::memset(data_ - stagger_step, 0, stagger_step);
  std::memset(data_ + size, 0, std::min(stagger_step, mapping.bytes - stagger - size));
  if (contents == Contents::overwritten) return;
  if (team)
    fill_box(*team, {data_}, {size, 1, 1}, std::array{std::byte{0}});
  else
    std::memset(data_, 0, size);
}

void HostMemory::Release::operator()(void* block) const {
  if (mapped_bytes > 0) {
    release_mapping({static_cast<std::byte*>(block), mapped_bytes});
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
