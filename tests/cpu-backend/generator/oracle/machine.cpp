#include "tests/cpu-backend/generator/oracle/machine.h"

#include <algorithm>
#include <string>

#include "tests/cpu-backend/generator/oracle/invalid_kernel.h"

namespace kl::test::oracle {
namespace {

// A pointer is its object's number, from 1, above an offset in bytes.
constexpr unsigned offset_bits = 32;
constexpr Word offset_mask = (Word{1} << offset_bits) - 1;

}  // namespace

Word Machine::add(const Object& object) {
  objects_.push_back(object);
  return objects_.size() << offset_bits;
}

Word Machine::allocate(Object::Space space, std::size_t size) {
  if (size > offset_mask) throw InvalidKernel("a variable is too large");
  if (space != Object::private_memory) return add({space, size, 0, storage_.emplace_back(size).data()});
  frame_size += size;
  return add({space, size, frame_size - size});
}

Word Machine::adopt(std::span<std::byte> buffer) {
  return add({Object::global_memory, buffer.size(), 0, buffer.data()});
}

const Object& Machine::object(Word pointer) const {
  const std::size_t index = (pointer >> offset_bits) - 1;
  if (index >= objects_.size()) throw InvalidKernel("a wild pointer is used");
  return objects_[index];
}

void Machine::fill_local_memory(std::byte value) {
  for (const Object& object : objects_)
    if (object.space == Object::local_memory) std::fill_n(object.memory, object.size, value);
}

Word advance(Word pointer, std::int64_t index, std::size_t element_size) {
  const Exact offset = Exact{pointer & offset_mask} + Exact{index} * element_size;
  if (offset < 0 || offset > offset_mask) throw InvalidKernel("a pointer leaves its object");
  return (pointer & ~offset_mask) | Word(offset);
}

std::byte* WorkItem::access(Word pointer, std::size_t size, std::size_t alignment) {
  const Object& object = machine->object(pointer);
  const std::size_t start = pointer & offset_mask;
  if (start + size > object.size) throw InvalidKernel("an access is out of bounds");
  if (start & (alignment - 1)) throw InvalidKernel("an access is misaligned");
  return (object.space == Object::private_memory ? frame.data() + object.frame_offset : object.memory) +
         start;
}

bool WorkItem::run(std::size_t depth) {
  while (true) {
    const Instruction& instruction = machine->instructions[next++];
    if (machine->steps_left-- == 0) throw InvalidKernel("the kernel runs for too long");
    switch (instruction.kind) {
      case Instruction::evaluate:
        instruction.code(*this);
        break;
      case Instruction::jump_if:
      case Instruction::jump_unless:
        if ((instruction.code(*this) != 0) == (instruction.kind == Instruction::jump_if))
          next = machine->labels[instruction.label];
        break;
      case Instruction::call:
        return_addresses.push_back(next);
        [[fallthrough]];
      case Instruction::jump:
        next = machine->labels[instruction.label];
        break;
      case Instruction::leave:
        if (return_addresses.size() == depth) return false;
        next = return_addresses.back();
        return_addresses.pop_back();
        break;
      case Instruction::barrier:
        return true;
    }
  }
}

void WorkItem::call(std::size_t label) {
  const std::size_t caller = next;
  next = machine->labels[label];
  if (run(return_addresses.size())) throw InvalidKernel("only a void function may hold a barrier");
  next = caller;
}

}  // namespace kl::test::oracle
