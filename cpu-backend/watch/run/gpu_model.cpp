#include "cpu-backend/watch/run/gpu_model.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

namespace kl::cpu::watch {
namespace {

constexpr std::uint64_t widest_request = 16;
constexpr unsigned bank_bytes = 4;
/// The first-level cache is modelled as this many bits of direct-mapped sectors, empty when a group begins.
constexpr unsigned cache_bits = 12;
constexpr unsigned atomic_bits = 12;
constexpr std::size_t most_strides = 16;

std::uint64_t hashed(std::uint64_t value, unsigned bits) {
  return value * 0x9e37'79b9'7f4a'7c15 >> (64 - bits);
}

template <class Visit>
void for_lanes(Lanes lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

/// The step that most neighbours among `addresses` have between them; 0 if there is none.
std::int64_t usual_stride(std::span<const Address> addresses) {
  std::array<std::int64_t, max_warp> steps;
  std::size_t count = 0;
  for (std::size_t i = 1; i < addresses.size(); ++i)
    if (addresses[i] != addresses[i - 1])
      steps[count++] = static_cast<std::int64_t>(addresses[i] - addresses[i - 1]);
  if (count == 0) return 0;
  const std::span found(steps.data(), count);
  std::ranges::nth_element(found, found.begin() + count / 2);
  const std::int64_t middle = found[count / 2];
  return 2 * static_cast<std::size_t>(std::ranges::count(found, middle)) > count ? middle : 0;
}

}  // namespace

void AccessCounts::add(const AccessCounts& other) {
  if (requests == 0) {
    object = other.object;
    width = other.width;
  }
  for (const auto member :
       {&AccessCounts::requests, &AccessCounts::bytes, &AccessCounts::transactions, &AccessCounts::fewest,
        &AccessCounts::lines, &AccessCounts::missed, &AccessCounts::collisions, &AccessCounts::ordered})
    this->*member += other.*member;
  for (const auto& [stride, count] : other.strides) strides[stride] += count;
}

GpuCounts::GpuCounts(const Tables& tables)
    : accesses(tables.sites.size()), blocks(tables.points.size()), atomics(1 << atomic_bits) {}

void GpuCounts::add(const GpuCounts& other) {
  for (std::size_t i = 0; i < accesses.size(); ++i) accesses[i].add(other.accesses[i]);
  for (std::size_t i = 0; i < blocks.size(); ++i)
    for (const auto member :
         {&BlockCounts::runs, &BlockCounts::lanes, &BlockCounts::splits, &BlockCounts::idled})
      blocks[i].*member += other.blocks[i].*member;
  for (std::size_t i = 0; i < atomics.size(); ++i) atomics[i] += other.atomics[i];
  warps += other.warps;
}

Footprint::Footprint(const Layout& layout) : layout_(layout), bits_(layout.storage.size()) {
  for (std::size_t object = 0; object < bits_.size(); ++object) {
    if (!layout.storage[object].data) continue;
    for (auto& bits : bits_[object])
      bits.resize(layout.storage[object].size / layout.request.gpu.sector_bytes / 64 + 1);
  }
}

void Footprint::touch(std::uint32_t object, std::uint64_t sector, bool writes) {
  std::vector<std::uint64_t>& bits = bits_[object][writes];
  if (sector / 64 >= bits.size()) return;
  const std::atomic_ref word(bits[sector / 64]);
  const std::uint64_t bit = std::uint64_t{1} << sector % 64;
  if ((word.load(std::memory_order_relaxed) & bit) == 0) word.fetch_or(bit, std::memory_order_relaxed);
}

std::uint64_t Footprint::bytes(std::uint32_t object, bool written) const {
  std::uint64_t sectors = 0;
  for (const std::uint64_t word : bits_[object][written]) sectors += std::popcount(word);
  return std::min(sectors * layout_.request.gpu.sector_bytes, layout_.storage[object].size);
}

GpuModel::GpuModel(const Layout& layout, Footprint& footprint)
    : counts(layout.tables),
      layout_(layout),
      shape_(layout.request.gpu),
      footprint_(footprint),
      requests_(layout.tables.sites.size()),
      cache_(1 << cache_bits) {
  for (const Point& point : layout.tables.points) {
    std::uint32_t& weight = weights_.emplace_back();
    for (const Work& work : point.work) weight += work.instructions;
  }
}

void GpuModel::access(std::uint32_t site, Address address, std::uint64_t size) {
  Request& request = requests_[site];
  if (request.lanes == 0) pending_.push_back(site);
  request.lanes |= Lanes{1} << lane_;
  request.size = size;
  request.addresses[lane_] = address;
}

/// A GPU stores an image in tiles of its own, so only requests and bytes are known.
void GpuModel::access_image(std::uint32_t site, std::uint32_t object, std::uint64_t size) {
  access(site, address_of(object), size);
}

void GpuModel::end_block(std::uint32_t point, Lanes active, std::span<const std::uint32_t> next,
                         std::span<std::uint32_t> parted_at) {
  for (const std::uint32_t site : pending_) {
    serve(site, requests_[site]);
    requests_[site].lanes = 0;
  }
  pending_.clear();
  BlockCounts& block = counts.blocks[point];
  ++block.runs;
  block.lanes += std::popcount(active);
  counts.warps += point == 0;
  const Lanes present = llvm::maskTrailingOnes<Lanes>(next.size());
  for_lanes(present & ~active,
            [&](unsigned lane) { counts.blocks[parted_at[lane]].idled += weights_[point]; });
  const std::uint32_t first = next[std::countr_zero(active)];
  bool splits = false;
  for_lanes(active, [&](unsigned lane) { splits |= next[lane] != first; });
  if (!splits) return;
  ++block.splits;
  for_lanes(active, [&](unsigned lane) { parted_at[lane] = point; });
}

void GpuModel::serve(std::uint32_t number, Request& request) {
  const Site& site = layout_.tables.sites[number];
  AccessCounts& access = counts.accesses[number];
  const std::uint32_t object = object_at(request.addresses[std::countr_zero(request.lanes)]);
  const Storage& storage = layout_.storage[object];
  const unsigned lanes = std::popcount(request.lanes);
  if (access.requests == 0) access.object = object;
  access.bytes += lanes * request.size;
  // What is wider than its alignment, or than any instruction, takes several requests. A vector has the
  // alignment of its real addresses: on an H100 an aligned `vload4` is as fast as a pointer to `float4`.
  Address offsets = site.alignment;
  if (site.lanes > 1) {
    offsets = 0;
    for_lanes(request.lanes, [&](unsigned lane) { offsets |= request.addresses[lane]; });
  }
  const std::uint64_t alignment = llvm::MinAlign(offsets, widest_request);
  const std::uint64_t size = site.joined_size.value_or(request.size);
  const std::uint64_t width =
      storage.image || site.joined_size ? size : std::min(std::bit_floor(size), alignment);
  access.width = width;
  for (std::uint64_t done = 0; done < size; done += width) {
    ++access.requests;
    if (storage.image || storage.space == AddressSpace::private_memory) continue;
    std::array<Address, max_warp> listed;
    std::size_t count = 0;
    for_lanes(request.lanes, [&](unsigned lane) { listed[count++] = request.addresses[lane]; });
    std::array<Address, max_warp> sorted = listed;
    std::span distinct(sorted.data(), count);
    const bool rises = std::ranges::is_sorted(distinct);
    access.ordered += rises || std::ranges::is_sorted(distinct, std::greater());
    if (!rises) std::ranges::sort(distinct);
    distinct = distinct.first(std::ranges::unique(distinct).begin() - distinct.begin());
    if (site.action == Action::atomic && site.changes) access.collisions += lanes - distinct.size();

    const std::uint64_t waste = access.transactions - access.fewest;
    if (storage.space == AddressSpace::local) {
      serve_local(site, access, request);
    } else if (storage.space == AddressSpace::constant) {
      access.transactions += distinct.size();
      ++access.fewest;
    } else {
      serve_global(site, access, distinct);
    }
    if (access.transactions - access.fewest > waste) {
      const std::int64_t stride = usual_stride({listed.data(), count});
      if (access.strides.size() < most_strides || access.strides.contains(stride)) ++access.strides[stride];
    }
    for_lanes(request.lanes, [&](unsigned lane) { request.addresses[lane] += width; });
  }
}

void GpuModel::serve_global(const Site& site, AccessCounts& access, std::span<const Address> distinct) {
  const unsigned sector_shift = std::countr_zero(shape_.sector_bytes);
  const unsigned line_shift = std::countr_zero(shape_.line_bytes);
  const std::uint64_t before = access.transactions;
  Address last = 0;
  for (const Address address : distinct) {
    const std::uint64_t sector = address >> sector_shift;
    access.lines += address >> line_shift != last >> line_shift;
    if (sector == std::exchange(last, address) >> sector_shift) continue;
    ++access.transactions;
    // Stores and atomics always go on to the second level.
    CacheEntry& entry = cache_[hashed(sector >> cache_bits, cache_bits) ^ (sector & ((1 << cache_bits) - 1))];
    if (site.action == Action::read && entry.sector == sector && entry.group == group_) continue;
    if (site.action == Action::read) entry = {sector, group_};
    ++access.missed;
    const std::uint32_t object = object_at(address);
    footprint_.touch(object, (address - address_of(object)) >> sector_shift, site.changes);
    if (site.action == Action::atomic) ++counts.atomics[hashed(sector, atomic_bits)];
  }
  access.fewest += std::min(access.transactions - before,
                            llvm::divideCeil(distinct.size() * access.width, shape_.sector_bytes));
}

/// A wavefront takes one word from each bank. Wide accesses are served for a part of the warp at a time, and
/// for twice as many lanes if they come in pairs with one address.
void GpuModel::serve_local(const Site& site, AccessCounts& access, const Request& request) const {
  const unsigned words = std::max(access.width / bank_bytes, 1U);
  const auto is_paired = [&](unsigned distance) {
    bool paired = true;
    for_lanes(request.lanes, [&](unsigned lane) {
      paired &= (request.lanes >> (lane ^ distance) & 1) == 0 ||
                request.addresses[lane] == request.addresses[lane ^ distance];
    });
    return paired;
  };
  unsigned part = std::max(shape_.banks / words, 1U);
  if (words > 1 && (is_paired(1) || is_paired(2))) part *= 2;
  part = std::min(part, shape_.warp);
  for (unsigned first = 0; first < shape_.warp; first += part) {
    std::array<Address, max_warp> wanted;
    std::size_t count = 0;
    for_lanes(request.lanes & llvm::maskTrailingOnes<Lanes>(part) << first,
              [&](unsigned lane) { wanted[count++] = request.addresses[lane] / bank_bytes; });
    if (count == 0) continue;
    const std::span found(wanted.data(), count);
    if (!std::ranges::is_sorted(found)) std::ranges::sort(found);
    std::array<std::uint8_t, max_warp> load{};
    unsigned deepest = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0 && found[i] == found[i - 1] && site.action != Action::atomic) continue;
      deepest = std::max<unsigned>(deepest, ++load[found[i] & (shape_.banks - 1)]);
    }
    access.transactions += deepest;
    ++access.fewest;
  }
}

}  // namespace kl::cpu::watch
