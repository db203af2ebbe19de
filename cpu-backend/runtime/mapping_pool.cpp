#include "cpu-backend/runtime/mapping_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <memory>
#include <mutex>
#include <new>

namespace kl::cpu {
namespace {

constexpr std::size_t huge_page = Mapping::huge_page;
constexpr std::size_t max_kept = 16;
constexpr std::size_t max_kept_bytes = std::size_t{256} << 20;

struct Pool {
  std::mutex mutex;
  boost::container::static_vector<Mapping, max_kept> kept;  ///< the latest last
  std::size_t bytes = 0;

  /// Never destroyed: programs may release buffers from their own static destructors.
  static Pool& shared() {
    static Pool& pool = *new Pool;
    return pool;
  }

  void drop_oldest() {
    munmap(kept.front().start, kept.front().bytes);
    bytes -= kept.front().bytes;
    kept.erase(kept.begin());
  }
};

Mapping map_afresh(std::size_t wanted, std::size_t bytes) {
  std::size_t space = bytes + huge_page;
  void* start = mmap(nullptr, space, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return {};
  auto* const first = static_cast<std::byte*>(start);
  auto* const aligned = static_cast<std::byte*>(std::align(huge_page, bytes, start, space));
  if (aligned > first) munmap(first, aligned - first);
  munmap(aligned + bytes, space - bytes);
  // A tail of less than half a huge page stays on small pages, so that a 2 MiB buffer does not take 4 MiB.
  madvise(aligned, (wanted + huge_page / 2) / huge_page * huge_page, MADV_HUGEPAGE);
  return {aligned, bytes};
}

}  // namespace

Mapping take_mapping(std::size_t bytes) {
  const std::size_t whole = (bytes + huge_page - 1) / huge_page * huge_page;
  {
    Pool& pool = Pool::shared();
    const std::scoped_lock lock(pool.mutex);
    // The latest is the likeliest to be in a cache.
    const auto found = std::find_if(pool.kept.rbegin(), pool.kept.rend(),
                                    [&](const Mapping& kept) { return kept.bytes == whole; });
    if (found != pool.kept.rend()) {
      const Mapping mapping = *found;
      pool.kept.erase(std::next(found).base());
      pool.bytes -= whole;
      return mapping;
    }
  }
  Mapping mapping = map_afresh(bytes, whole);
  if (!mapping.start) {
    empty_mapping_pool();
    mapping = map_afresh(bytes, whole);
  }
  if (!mapping.start) throw std::bad_alloc();
  return mapping;
}

void release_mapping(Mapping mapping) noexcept {
  if (mapping.bytes > max_kept_bytes / 2) {
    munmap(mapping.start, mapping.bytes);
    return;
  }
  Pool& pool = Pool::shared();
  const std::scoped_lock lock(pool.mutex);
  while (pool.kept.size() == max_kept || pool.bytes + mapping.bytes > max_kept_bytes) pool.drop_oldest();
  mapping.is_used = true;
  pool.kept.push_back(mapping);
  pool.bytes += mapping.bytes;
}

void empty_mapping_pool() noexcept {
  Pool& pool = Pool::shared();
  const std::scoped_lock lock(pool.mutex);
  while (!pool.kept.empty()) pool.drop_oldest();
}

}  // namespace kl::cpu
