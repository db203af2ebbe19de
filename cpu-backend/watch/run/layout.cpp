#include "cpu-backend/watch/run/layout.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>
#include "cpu-backend/compiler/diagnostics.h"

namespace kl::cpu::watch {
namespace {

constexpr std::uint64_t object_alignment = 16;

std::uint64_t reserve(std::uint64_t& total, std::uint64_t size) {
  return std::exchange(total, total + llvm::alignTo(size, object_alignment));
}

}  // namespace

Extent coordinates_of(std::uint64_t number, const Extent& box) {
  return {number % box[0], number / box[0] % box[1], number / box[0] / box[1]};
}

Layout::Layout(const WatchedCode& code, const KernelInfo& kernel, const LaunchRequest& launch,
               const Request& request)
    : code(code),
      tables(code.tables),
      kernel(kernel),
      request(request),
      range(launch.range),
      args(launch.args.begin(), launch.args.end()) {
  for (unsigned d = 0; d < 3; ++d) {
    group_counts[d] = llvm::divideCeil(range.global[d], range.local[d]);
    groups *= group_counts[d];
    group_size *= range.local[d];
  }
  const bool takes_warps = request.use == Use::profile && kernel.required_sub_group_size == 0;
  sub_group_size = takes_warps ? request.gpu.warp : code.sub_group_size;
  if (request.use == Use::profile && tables.has_exchanges && sub_group_size > request.gpu.warp)
    throw CompileError("the kernel requires sub-groups of " + std::to_string(sub_group_size) +
                       ", and this GPU's warps have " + std::to_string(request.gpu.warp) + " work-items");

  std::vector<std::byte*> held(tables.objects.size());
  std::uint32_t point = locate_objects;
  code.step(nullptr, nullptr, reinterpret_cast<std::byte*>(held.data()), &point);

  storage.reserve(held.size());
  for (std::size_t index = 0; index < held.size(); ++index) {
    const Object& object = tables.objects[index];
    const bool is_shared = object.space == AddressSpace::global || object.space == AddressSpace::local;
    Storage& own =
        storage.emplace_back(Storage{.space = object.space,
                                     .size = object.size,
                                     .data = held[index],
                                     .granule_shift = static_cast<unsigned>(std::countr_zero(object.granule)),
                                     .is_raced_for = is_shared && object.may_be_written,
                                     .is_read = object.may_be_read,
                                     .is_updated = object.may_be_updated,
                                     .same_as = static_cast<std::uint32_t>(index)});
    if (object.argument) place_argument(index, launch);
    if (own.space == AddressSpace::local) own.offset = reserve(local_bytes, own.size);
    if (own.space == AddressSpace::private_memory) own.offset = reserve(private_bytes, own.size);
  }
}

void Layout::place_argument(std::size_t index, const LaunchRequest& launch) {
  const unsigned number = *tables.objects[index].argument;
  const ArgInfo& arg = kernel.args[number];
  Storage& own = storage[index];
  std::byte* slot = args.data() + arg.offset;
  if (arg.kind == ArgKind::value) return;
  if (arg.kind == ArgKind::local) {
    std::memcpy(&own.size, slot, sizeof own.size);
  } else {
    own.data = const_cast<std::byte*>(launch.memory[number].begin);
    own.size = launch.memory[number].size;
    if (!own.data) return;
  }
  if (arg.kind == ArgKind::image) {
    std::memcpy(static_cast<void*>(&own.image), slot, sizeof(void*));
    own.granule_shift = std::countr_zero(static_cast<std::uint64_t>(pixel_bytes(own)));
    return;
  }
  // One buffer under two names is one object, so that its pointers compare equal and its races are seen.
  for (Storage& other : std::span(storage).first(index)) {
    if (!own.data || other.data != own.data || other.size != own.size || other.image) continue;
    own.same_as = other.same_as;
    other.granule_shift = std::min(other.granule_shift, own.granule_shift);
    other.is_raced_for |= std::exchange(own.is_raced_for, false);
    other.is_read |= own.is_read;
    other.is_updated |= own.is_updated;
    if (own.space == AddressSpace::global) other.space = own.space;
    break;
  }
  const Address address = address_of(own.same_as);
  std::memcpy(slot, &address, sizeof address);
}

Extent Layout::group_id(std::uint64_t group) const {
  return coordinates_of(group, group_counts);
}

Extent Layout::local_size(const Extent& group_id) const {
  Extent size{};
  for (unsigned d = 0; d < 3; ++d)
    size[d] = std::min(range.local[d], range.global[d] - group_id[d] * range.local[d]);
  return size;
}

Extent Layout::global_id(ItemNumber item) const {
  const Extent group = group_id(item.group);
  Extent id = coordinates_of(item.local, local_size(group));
  for (unsigned d = 0; d < 3; ++d) id[d] += range.offset[d] + group[d] * range.local[d];
  return id;
}

std::optional<ItemNumber> Layout::number_of(const Extent& global_id) const {
  Extent group{};
  Extent local{};
  for (unsigned d = 0; d < 3; ++d) {
    const std::uint64_t index = global_id[d] - range.offset[d];
    if (index >= range.global[d]) return std::nullopt;
    group[d] = index / range.local[d];
    local[d] = index % range.local[d];
  }
  const auto number = [](const Extent& at, const Extent& box) {
    return (at[2] * box[1] + at[1]) * box[0] + at[0];
  };
  return ItemNumber{number(group, group_counts),
                    static_cast<std::uint32_t>(number(local, local_size(group)))};
}

}  // namespace kl::cpu::watch
