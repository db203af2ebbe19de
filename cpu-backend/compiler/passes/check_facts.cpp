#include "cpu-backend/compiler/passes/check_facts.h"

#include "cpu-backend/builtins/image_descriptor.h"
#include "cpu-backend/compiler/ir/run_time_check.h"

using namespace llvm;

namespace kl::cpu {
namespace {

class FactChecker {
public:
  FactChecker(Function& entry, const LaunchContext& context)
      : b_(entry.front().getTerminator()),
        args_(entry.getArg(0)),
        geometry_(entry.getArg(1)),
        kernel_(context.kernel),
        facts_(context.facts) {}

  void check_range(bool needs_local_size) {
    for (unsigned d = 0; d < 3; ++d) {
      const auto along = [&](std::size_t field) {
        return read(geometry_, field + d * sizeof(std::uint64_t));
      };
      Value* size = along(offsetof(LaunchGeometry, range.global));
      Value* offset = along(offsetof(LaunchGeometry, range.offset));
      if (facts_.global[d]) expect_equal(size, *facts_.global[d], "the global size");
      expect_equal(b_.CreateURem(size, b_.getInt64(facts_.granule[d])), 0,
                   "the global size modulo its granule");
      if (needs_local_size)
        expect_equal(along(offsetof(LaunchGeometry, range.local)), facts_.local[d], "the local size");
      if (needs_local_size)
        expect_equal(b_.CreateZExt(b_.CreateIsNotNull(b_.CreateURem(size, b_.getInt64(facts_.local[d]))),
                                   b_.getInt64Ty()),
                     facts_.remainders[d], "the number of smaller groups");
      if (facts_.zero_offset) expect_equal(offset, 0, "the global offset");
      if (facts_.narrow_ids)
        expect_at_most(b_.CreateBinaryIntrinsic(Intrinsic::uadd_sat, size, offset),
                       Specialisation::narrow_id_limit, "the end of the ids");
    }
  }

  void check_value(unsigned index) {
    const ArgInfo& arg = kernel_.args[index];
    for (const auto [offset, member] : zip(arg.int_members, facts_.args[index].members))
      if (member)
        expect_equal(read(args_, arg.offset + offset, sizeof *member), *member, "a member of " + arg.name);
    const auto& value = facts_.args[index].value;
    if (!value) return;
    if (arg.kind != ArgKind::image) {
      expect_equal(read(args_, arg.offset, arg.size), *value, arg.name);
      return;
    }
    Value* image = read_pointer(args_, arg.offset);
    expect_equal(read(image, offsetof(ImageDescriptor, channel_order), 4), Hi_32(*value),
                 "the channel order of " + arg.name);
    expect_equal(read(image, offsetof(ImageDescriptor, channel_type), 4), Lo_32(*value),
                 "the channel type of " + arg.name);
  }

  void check_memory(unsigned index) {
    const Specialisation::Argument& known = facts_.args[index];
    const std::string& name = kernel_.args[index].name;
    const auto [begin, size] = memory_of(index);
    if (known.is_huge)
      emit_check(b_, b_.CreateICmpULT(size, b_.getInt64(Specialisation::huge_bytes)), name + " is huge");
    if (facts_.small_memory)
      expect_at_most(size, Specialisation::small_memory_limit - 1, "the size of " + name);
    if (facts_.aligned_memory)
      expect_equal(b_.CreateURem(begin, b_.getInt64(Specialisation::memory_alignment)), 0,
                   "the misalignment of " + name);
    for (unsigned other = 0; other < index; ++other) {
      if (!is_memory(other) || facts_.args[other].overlap_class == known.overlap_class) continue;
      const auto [other_begin, other_size] = memory_of(other);
      Value* last_begin = b_.CreateBinaryIntrinsic(Intrinsic::umax, begin, other_begin);
      Value* first_end = b_.CreateBinaryIntrinsic(Intrinsic::umin, b_.CreateAdd(begin, size),
                                                  b_.CreateAdd(other_begin, other_size));
      emit_check(b_, b_.CreateICmpULT(last_begin, first_end),
                 kernel_.args[other].name + " and " + name + " do not overlap");
    }
  }

  bool is_memory(unsigned index) const {
    return is_contained({ArgKind::buffer, ArgKind::image}, kernel_.args[index].kind);
  }

private:
  Value* at(Value* base, std::size_t offset) { return b_.CreatePtrAdd(base, b_.getInt64(offset)); }

  Value* read(Value* base, std::size_t offset, std::size_t bytes = sizeof(std::uint64_t)) {
    return b_.CreateZExt(b_.CreateAlignedLoad(b_.getIntNTy(8 * bytes), at(base, offset), Align(1)),
                         b_.getInt64Ty());
  }

  Value* read_pointer(Value* base, std::size_t offset) {
    return b_.CreateAlignedLoad(b_.getPtrTy(), at(base, offset), Align(1));
  }

  std::pair<Value*, Value*> memory_of(unsigned index) {
    Value* range = at(read_pointer(geometry_, offsetof(LaunchGeometry, memory)), index * sizeof(MemoryRange));
    return {read(range, offsetof(MemoryRange, begin)), read(range, offsetof(MemoryRange, size))};
  }

  void expect_equal(Value* found, std::uint64_t assumed, const Twine& what) {
    emit_check(b_, b_.CreateICmpNE(found, b_.getInt64(assumed)), what + " is " + Twine(assumed));
  }

  void expect_at_most(Value* found, std::uint64_t limit, const Twine& what) {
    emit_check(b_, b_.CreateICmpUGT(found, b_.getInt64(limit)), what + " is at most " + Twine(limit));
  }

  IRBuilder<> b_;
  Value* args_;
  Value* geometry_;
  const KernelInfo& kernel_;
  const Specialisation& facts_;
};

}  // namespace

void check_facts(Entry& stage, const LaunchContext& context) {
  if (!context.options.check) return;
  FactChecker checker(*stage.function, context);
  checker.check_range(stage.layout.needs_local_size);
  for (unsigned index = 0; index < context.kernel.args.size(); ++index) {
    checker.check_value(index);
    if (checker.is_memory(index)) checker.check_memory(index);
  }
}

}  // namespace kl::cpu
