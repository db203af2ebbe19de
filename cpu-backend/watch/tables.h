// What the compiler tells the run about a watched kernel. The code names an entry by its index.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cpu-backend/builtins/sub_group_call.h"
#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu::watch {

struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string function;
};

/// A type of the source, as far as it takes to name and print a part of a value.
struct ValueType {
  enum class Kind { opaque, signed_integer, unsigned_integer, real, pointer, vector, array, record };
  Kind kind = Kind::opaque;
  std::uint64_t size = 1;
  std::vector<ValueType> parts;  ///< a record's fields, or the one type of the elements
  unsigned lanes = 0;            ///< of a vector
  std::string name;              ///< as a field
  std::uint64_t offset = 0;      ///< as a field
};

/// Memory that a pointer can lead to: what an argument points to, or a variable.
struct Object {
  std::string name;
  std::string function;  ///< that declares it
  AddressSpace space = AddressSpace::private_memory;
  ValueType type;          ///< of a pointer argument: an array, whose size only the launch knows
  std::uint64_t size = 0;  ///< of a variable
  std::optional<unsigned> argument;
  /// Every access that may reach it covers whole pieces of this size, so races are looked for by the piece.
  unsigned granule = 16;
  bool may_be_read = false;
  bool may_be_written = false;  ///< atomically or not
  bool may_be_updated = false;  ///< by an atomic
};

enum class Action : std::uint8_t { read, write, atomic, branch, address, arithmetic, declaration, barrier };

/// An instruction that reports to the run.
struct Site {
  Action action = Action::read;
  bool changes = false;       ///< it writes, atomically or not
  bool replaces = false;      ///< an atomic whose effect owes nothing to what was there
  bool compares = false;      ///< a compare-and-exchange
  bool is_aware = false;      ///< a read that is meant to see others' atomics
  bool has_marks = false;     ///< marks pass through `Port::marks`
  bool is_real = false;       ///< its lanes are floating-point numbers
  bool is_released = false;   ///< in a kernel that synchronises by atomics, one may publish it
  bool is_acquiring = false;  ///< it may have waited for an atomic
  std::uint8_t lanes = 1;     ///< for an image, of the coordinates
  std::uint32_t size = 0;     ///< 0 for a copy, whose length is known as it runs
  std::uint32_t alignment = 1;
  /// What a GPU moves at this site, where it joins neighbouring accesses: more for the first, 0 for the rest.
  std::optional<std::uint32_t> joined_size;
  std::string variable;  ///< of a declaration
  Place place;
};

/// What one work-item does on one line of one block.
struct Work {
  Place place;
  unsigned instructions = 0;  ///< an estimate of a GPU's issue slots
  unsigned flops = 0;         ///< of every precision; a multiply-add is two
  unsigned double_instructions = 0;
  unsigned double_flops = 0;
  unsigned division_instructions = 0;  ///< the part of `instructions` that divides integers
};

/// An operation between the work-items of a sub-group.
struct Exchange {
  SubGroupOperation operation = SubGroupOperation::barrier;
  Combiner combiner = Combiner::add;
  unsigned bits = 0;  ///< of the values that are combined
  bool is_real = false;
  std::uint64_t neutral = 0;  ///< the bits that stand in for a lane that is off
};

/// Where a work-item's code can hand control back, and later go on. Point 0 is the start. In a profile every
/// block starts at one, and they are so ordered that a warp which always runs its lowest point reconverges.
struct Point {
  enum class Kind { block, barrier, poll, exchange };
  Kind kind = Kind::block;
  bool fences_local = false;
  bool fences_global = false;
  std::uint32_t site = 0;  ///< of a barrier
  Exchange exchange;
  std::vector<Work> work;  ///< in a profile: up to the next point
  Place branch;            ///< in a profile: where the block ends
};

struct Tables {
  std::vector<Object> objects;
  std::vector<Site> sites;
  std::vector<Point> points;
  std::vector<Place> lines;  ///< in a trace
  Place start;               ///< the kernel's first line
  std::uint64_t frame_bytes = 0;
  bool has_barriers = false;
  bool has_meetings = false;   ///< see `Port::meet`
  bool has_exchanges = false;  ///< and so every block starts at a point, as in a profile
  bool has_sub_group_barriers = false;
  bool polls = false;  ///< a loop may wait for another work-item
};

}  // namespace kl::cpu::watch
