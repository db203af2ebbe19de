// How watched code and the run talk to each other.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu-backend/builtins/image_descriptor.h"
#include "cpu-backend/compiler/launch.h"

namespace kl::cpu::watch {

/// Watched code never holds a real pointer to an object. Its addresses have the object's number in their top
/// bits, so however far an index strays, and whatever the pointer's address space, the object is known.
using Address = std::uint64_t;
inline constexpr unsigned object_shift = 48;
inline constexpr std::size_t max_objects = 0xfff0;

constexpr Address address_of(std::size_t object) {
  return (Address{object + 1} << object_shift) + (Address{1} << (object_shift - 1));
}

/// Beyond `max_objects` for an address that was not derived from an object's.
constexpr std::size_t object_at(Address address) {
  return (address >> object_shift) - 1;
}

/// Says where a value that nobody wrote came from; 0 for a proper value. A mark travels with each lane of a
/// value, and counts only when the value decides a branch or an address, or leaves the work-group.
using Mark = std::uint32_t;

constexpr Mark mark_of_declaration(std::uint32_t site) {
  return site + 1;
}

inline constexpr std::size_t max_lanes = 16;
inline constexpr std::size_t max_value_bytes = 1024;
inline constexpr std::size_t frame_alignment = 128;

/// An access to an image. Numbers that it lacks are 0.
struct Pixel {
  double at[4];
  double colour[4];
};

/// One for each thread.
struct Port {
  // The hooks. Those that return memory give a stand-in for an access that is refused.
  const void* (*read)(Port*, std::uint32_t site, Address);
  /// Stores `value`.
  void (*write)(Port*, std::uint32_t site, Address);
  void* (*atomic)(Port*, std::uint32_t site, Address);
  /// Reads at `site`, and writes at the next.
  void (*copy)(Port*, std::uint32_t site, Address to, Address from, std::uint64_t size);
  void (*fill)(Port*, std::uint32_t site, Address, std::uint64_t byte, std::uint64_t size);
  /// Tests the address of a read whose value is not used.
  void (*probe)(Port*, std::uint32_t site, Address);
  /// `value` holds a `Pixel`. `is_bounded` if it must lie inside the image.
  void (*image)(Port*, std::uint32_t site, const ImageDescriptor*, std::uint64_t is_bounded);
  /// An index has left an array that is a part of an object.
  void (*overrun)(Port*, std::uint32_t site, Address, std::int64_t index, std::uint64_t count);
  /// A call that a whole work-group must make alike. `arguments` is a hash.
  void (*meet)(Port*, std::uint32_t site, std::uint64_t arguments);
  void (*use_marked)(Port*, std::uint32_t site, Mark);
  void (*make_nan)(Port*, std::uint32_t site);
  /// A private variable's life begins again.
  void (*forget)(Port*, std::uint32_t object);
  /// `is_repeat` at the top of a loop, where a step begins even if the line is the same.
  void (*line)(Port*, std::uint32_t line, std::uint64_t is_repeat);
  /// `fuel` has run out. Nonzero abandons the work-item.
  std::uint64_t (*refuel)(Port*);

  std::int64_t fuel = 0;  ///< each turn of a loop takes one
  std::uint64_t dimensions = 1;
  Extent global_id{}, local_id{}, group_id{};
  Extent global_size{}, local_size{}, enqueued_local_size{}, group_count{}, global_offset{};
  std::uint32_t sub_group_size = 0, sub_group_id = 0, sub_group_local_id = 0;
  /// What a work-item brings to an operation of its sub-group. The first is then replaced by its result.
  std::uint64_t exchanged = 0, exchange_operand = 0;

  Mark marks[max_lanes]{};
  std::byte value[max_value_bytes]{};
};

/// Runs a work-item from `point`, and leaves the next one there. `frame` keeps its values meanwhile.
using Step = void (*)(const std::byte* args, Port*, std::byte* frame, std::uint32_t* point);

inline constexpr std::uint32_t finished = 0xffff'ffff;
/// As a point: fills the frame with a real pointer for each object, where the code itself holds that object.
inline constexpr std::uint32_t locate_objects = 0xffff'fffe;

}  // namespace kl::cpu::watch
