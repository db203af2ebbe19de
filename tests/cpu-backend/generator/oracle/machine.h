#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "tests/cpu-backend/generator/oracle/scalars.h"

// What a parsed kernel runs on. Control flow is a list of instructions, so that a work-item can stop at a
// barrier, and `goto` is no special case.
namespace kl::test::oracle {

struct WorkItem;
using Code = std::function<Word(WorkItem&)>;

struct Instruction {
  enum Kind { evaluate, jump, jump_if, jump_unless, call, leave, barrier };
  Kind kind;
  Code code;
  std::size_t label = 0;
  int line = 0;
};

/// A variable or a buffer. A pointer names one, so that every access is checked against its bounds.
struct Object {
  enum Space { private_memory, local_memory, global_memory };
  Space space;
  std::size_t size;
  std::size_t frame_offset = 0;  ///< in private memory
  std::byte* memory = nullptr;   ///< elsewhere
};

class Machine {
public:
  std::vector<Instruction> instructions;
  std::vector<std::size_t> labels;  ///< the instruction at which each stands
  /// Nothing recurses, so each private variable of every function has one place in a work-item's frame.
  std::size_t frame_size = 0;
  std::uint64_t steps_left = 0;

  /// These return a pointer to the new object.
  Word allocate(Object::Space space, std::size_t size);
  Word adopt(std::span<std::byte> buffer);

  const Object& object(Word pointer) const;
  void fill_local_memory(std::byte value);

private:
  Word add(const Object& object);

  std::vector<Object> objects_;
  std::vector<std::vector<std::byte>> storage_;
};

struct WorkItem {
  using Triple = std::array<std::size_t, 3>;

  Machine* machine = nullptr;
  Triple global_size{1, 1, 1}, local_size{1, 1, 1}, offset{}, group_id{}, local_id{};
  std::vector<std::byte> frame;
  std::size_t next = 0;  ///< the instruction to run
  std::vector<std::size_t> return_addresses;

  /// Checks bounds and alignment.
  std::byte* access(Word pointer, std::size_t size, std::size_t alignment);
  /// Returns true at a barrier, and false on leaving the function in which `depth` calls are open.
  bool run(std::size_t depth = 0);
  /// Runs a function that has no barrier to its end.
  void call(std::size_t label);
};

/// Pointer arithmetic.
Word advance(Word pointer, std::int64_t index, std::size_t element_size);

}  // namespace kl::test::oracle
