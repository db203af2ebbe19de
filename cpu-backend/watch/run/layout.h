#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <bit>
#include <optional>
#include "cpu-backend/compiler/launch.h"
#include "cpu-backend/runtime/host_memory.h"
#include "cpu-backend/watch/code/compile.h"

namespace kl::cpu::watch {

/// Where an object's bytes are in one launch.
struct Storage {
  AddressSpace space = AddressSpace::private_memory;
  std::uint64_t size = 0;
  std::byte* data = nullptr;  ///< of global and constant memory
  std::uint64_t offset = 0;   ///< of the others, in a work-group's or a work-item's memory
  unsigned granule_shift = 0;
  bool is_raced_for = false;  ///< work-items share it, and some may write it
  bool is_read = false;
  bool is_updated = false;    ///< by atomics
  std::uint32_t same_as = 0;  ///< the first object that is the same buffer
  const ImageDescriptor* image = nullptr;
};

inline std::int64_t pixel_bytes(const Storage& storage) {
  const ImageDescriptor& image = *storage.image;
  const std::int64_t pixels = std::int64_t{image.width} * image.height * image.depth * image.array_size;
  return static_cast<std::int64_t>(std::bit_floor(storage.size / pixels));
}

/// A work-item, as the numbers of its group in the launch and of itself in the group. x runs fastest.
struct ItemNumber {
  std::uint64_t group = 0;
  std::uint32_t local = 0;

  auto operator<=>(const ItemNumber&) const = default;
};

/// What all threads know of a launch, and never change.
class Layout {
public:
  Layout(const WatchedCode& code, const KernelInfo& kernel, const LaunchRequest& launch,
         const Request& request);

  Extent group_id(std::uint64_t group) const;
  /// The last groups are smaller where the local size does not divide the global size.
  Extent local_size(const Extent& group_id) const;
  Extent global_id(ItemNumber item) const;
  /// Empty for an id outside the launch.
  std::optional<ItemNumber> number_of(const Extent& global_id) const;

  const WatchedCode& code;
  const Tables& tables;
  const KernelInfo& kernel;
  const Request& request;
  const NdRange range;
  Extent group_counts{};
  std::uint64_t groups = 1;
  std::uint32_t group_size = 1;
  /// In a profile, that of the GPU's warps unless the kernel requires one.
  std::uint32_t sub_group_size = 0;
  std::vector<std::byte> args;   ///< with `Address`es for pointers
  std::vector<Storage> storage;  ///< of each object
  std::uint64_t local_bytes = 0;
  std::uint64_t private_bytes = 0;

private:
  void place_argument(std::size_t index, const LaunchRequest& launch);
};

/// The coordinates of the `number`th point of a box.
Extent coordinates_of(std::uint64_t number, const Extent& box);

/// `count` zeros, which take no memory until they are touched.
template <class T>
class Zeros {
public:
  Zeros() = default;
  explicit Zeros(std::size_t count) : memory_(count * sizeof(T)) {}
  T* data() const { return reinterpret_cast<T*>(memory_.data()); }

private:
  HostMemory memory_;
};

}  // namespace kl::cpu::watch
