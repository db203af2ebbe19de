// Barriers and asynchronous copies. A group's work-items share a copy out, and its event is a barrier.

#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;

Value* call_barrier(const Overload& overload, Value* flags) {
  return overload.call("_Z7barrierj", overload.ir.getVoidTy(), {flags});
}

Value* emit_barrier(const Overload& overload) {
  return call_barrier(overload, overload.arg(0));
}

Value* emit_wait(const Overload& overload) {
  constexpr int local_and_global = 3;
  return call_barrier(overload, overload.ir.getInt32(local_and_global));
}

Value* emit_nothing(const Overload&) {
  return nullptr;
}

/// What the overload's first parameter points to. A vector of three is copied as one of four.
Type* copied_type(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Type* element = StringSwitch<Type*>(overload.element)
                      .Cases({"c", "h"}, ir.getInt8Ty())
                      .Cases({"s", "t", "Dh"}, ir.getInt16Ty())
                      .Cases({"i", "j"}, ir.getInt32Ty())
                      .Case("f", ir.getFloatTy())
                      .Case("d", ir.getDoubleTy())
                      .Default(ir.getInt64Ty());
  return overload.lanes == 1 ? element : FixedVectorType::get(element, PowerOf2Ceil(overload.lanes));
}

Value* emit_copy(const Overload& overload) {
  constexpr unsigned local_space = 3;
  IRBuilder<>& ir = overload.ir;
  Type* type = copied_type(overload);
  Value* stride = overload.name.contains("strided") ? overload.arg(3) : ir.getInt64(1);
  Value* first = overload.call("_Z19get_local_linear_idv", ir.getInt64Ty(), {});
  Value* group_size = ir.getInt64(1);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    group_size = ir.CreateMul(
        group_size, overload.call("_Z14get_local_sizej", ir.getInt64Ty(), {ir.getInt32(dimension)}));

  BasicBlock* entry = ir.GetInsertBlock();
  BasicBlock* body = BasicBlock::Create(ir.getContext(), "copy", &overload.function);
  BasicBlock* done = BasicBlock::Create(ir.getContext(), "copied", &overload.function);
  ir.CreateCondBr(ir.CreateICmpULT(first, overload.arg(2)), body, done);

  ir.SetInsertPoint(body);
  PHINode* index = ir.CreatePHI(ir.getInt64Ty(), 2);
  const auto element_of = [&](Value* base) {
    const bool is_local = base->getType()->getPointerAddressSpace() == local_space;
    return ir.CreateInBoundsGEP(type, base, is_local ? index : ir.CreateMul(index, stride));
  };
  const Align alignment(type->getScalarSizeInBits() / 8);
  Value* value = ir.CreateAlignedLoad(type, element_of(overload.arg(1)), alignment);
  ir.CreateAlignedStore(value, element_of(overload.arg(0)), alignment);
  Value* next = ir.CreateNUWAdd(index, group_size);
  index->addIncoming(first, entry);
  index->addIncoming(next, body);
  ir.CreateCondBr(ir.CreateICmpULT(next, overload.arg(2)), body, done);

  ir.SetInsertPoint(done);
  return ir.getInt64(1);
}

}  // namespace

Emitter find_work_group_function(StringRef name) {
  return StringSwitch<Emitter>(name)
      .Case("work_group_barrier", emit_barrier)
      .Cases({"async_work_group_copy", "async_work_group_strided_copy"}, emit_copy)
      .Case("wait_group_events", emit_wait)
      .Case("prefetch", emit_nothing)
      .Default(nullptr);
}

}  // namespace kl::cpu
