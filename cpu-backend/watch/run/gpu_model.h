#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "cpu-backend/watch/run/layout.h"

namespace kl::cpu::watch {

/// One bit for each lane of a warp.
using Lanes = std::uint64_t;

/// What the warps did at one site. A *request* is one instruction of one warp.
struct AccessCounts {
  std::uint32_t object = 0;  ///< of the first request
  std::uint32_t width = 0;   ///< the bytes that a lane moves in one request
  std::uint64_t requests = 0;
  std::uint64_t bytes = 0;
  /// Sectors of global memory, wavefronts of local memory, or turns of the constant cache.
  std::uint64_t transactions = 0;
  std::uint64_t fewest = 0;      ///< the transactions that the same bytes need, if they lie well
  std::uint64_t lines = 0;       ///< cache lines
  std::uint64_t missed = 0;      ///< the sectors that go beyond the first-level cache
  std::uint64_t collisions = 0;  ///< lanes of an atomic that wait for another at the same address
  std::uint64_t ordered = 0;     ///< requests whose addresses rise, or fall, from lane to lane
  std::map<std::int64_t, std::uint64_t>
      strides;  ///< the wasteful requests, by their usual step between lanes

  void add(const AccessCounts& other);
};

struct BlockCounts {
  std::uint64_t runs = 0;
  std::uint64_t lanes = 0;
  std::uint64_t splits = 0;  ///< runs after which the lanes went different ways
  /// Instructions that lanes sat out, because they had parted from the others at the end of this block.
  std::uint64_t idled = 0;
};

struct GpuCounts {
  explicit GpuCounts(const Tables& tables);
  void add(const GpuCounts& other);

  std::vector<AccessCounts> accesses;  ///< by site
  std::vector<BlockCounts> blocks;     ///< by point
  std::vector<std::uint64_t> atomics;  ///< requests at each sector of global memory, hashed
  std::uint64_t warps = 0;
};

/// Which sectors of each buffer have been read, and which written. All threads share it.
class Footprint {
public:
  explicit Footprint(const Layout& layout);
  void touch(std::uint32_t object, std::uint64_t sector, bool writes);
  std::uint64_t bytes(std::uint32_t object, bool written) const;

private:
  const Layout& layout_;
  std::vector<std::array<std::vector<std::uint64_t>, 2>> bits_;
};

/// Counts what a GPU would do for the work-items that one thread runs, a warp and a block at a time.
class GpuModel {
public:
  GpuModel(const Layout& layout, Footprint& footprint);

  void begin_group(std::uint64_t group) { group_ = group + 1; }
  void begin_item(std::uint32_t local) { lane_ = local & (shape_.warp - 1); }
  void access(std::uint32_t site, Address address, std::uint64_t size);
  void access_image(std::uint32_t site, std::uint32_t object, std::uint64_t size);
  /// The lanes `active` have run the block at `point`. `next` and `parted_at` have an entry for each of the
  /// warp's work-items; the second is for this function alone to keep.
  void end_block(std::uint32_t point, Lanes active, std::span<const std::uint32_t> next,
                 std::span<std::uint32_t> parted_at);

  GpuCounts counts;

private:
  struct Request {
    Lanes lanes = 0;
    std::uint64_t size = 0;
    std::array<Address, max_warp> addresses;
  };
  struct CacheEntry {
    std::uint64_t sector = 0;
    std::uint64_t group = 0;
  };

  void serve(std::uint32_t site, Request& request);
  void serve_global(const Site& site, AccessCounts& access, std::span<const Address> distinct);
  void serve_local(const Site& site, AccessCounts& access, const Request& request) const;

  const Layout& layout_;
  const GpuShape shape_;
  Footprint& footprint_;
  std::vector<std::uint32_t> weights_;  ///< the instructions of each block
  std::vector<Request> requests_;       ///< by site
  std::vector<std::uint32_t> pending_;
  std::vector<CacheEntry> cache_;
  std::uint64_t group_ = 0;
  unsigned lane_ = 0;
};

}  // namespace kl::cpu::watch
