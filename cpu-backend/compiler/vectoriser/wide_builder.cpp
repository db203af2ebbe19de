#include "cpu-backend/compiler/vectoriser/wide_builder.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>

#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/vectoriser/flat_records.h"

using namespace llvm;

namespace kl::cpu {

SmallVector<Type*, 4> component_types(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return SmallVector<Type*, 4>(vector->getNumElements(), vector->getElementType());
  if (type->isStructTy()) return SmallVector<Type*, 4>(type->subtypes());
  return {type};
}

WideBuilder::WideBuilder(const LaunchContext& context, BasicBlock& start, const Shapes& shapes, Lanes lanes)
    : IRBuilder<>(&start),
      context(context),
      target(context.target.traits()),
      shapes(shapes),
      lanes(lanes),
      flat_records(target.masked_words ? find_flat_records(shapes) : SmallPtrSet<const Value*, 8>()),
      function_(*start.getParent()) {}

Type* WideBuilder::wide_type(Type* type) const {
  if (!type->isVectorTy() && !type->isStructTy()) return FixedVectorType::get(type, lanes.width);
  return StructType::get(type->getContext(),
                         map_to_vector(component_types(type), [&](Type* t) { return wide_type(t); }));
}

void WideBuilder::define(const Value* value, unsigned row, Value* form) {
  auto& forms = forms_[value];
  forms.resize(row_count(value));
  forms[row] = form;
}

Value* WideBuilder::form(Value* value, unsigned row) const {
  const auto found = forms_.find(value);
  if (found == forms_.end()) return value;
  return found->second[found->second.size() == 1 ? 0 : row];
}

Value* WideBuilder::wide(Value* value, unsigned row) {
  Value* known = form(value, row);
  const Stride stride = shapes.stride(value);
  if (stride.is_varying()) return known;
  if (stride.is_uniform()) return splat(known);
  if (known->getType()->isPointerTy()) return CreatePtrAdd(known, steps(getInt64Ty(), stride.step));
  return CreateAdd(splat(known), steps(known->getType(), stride.step));
}

Value* WideBuilder::in_lane(Value* value, unsigned row, Value* lane) {
  const Stride stride = shapes.stride(value);
  if (stride.is_varying()) {
    Instruction* copy = cast<Instruction>(value)->clone();
    for (Use& operand : copy->operands()) operand = in_lane(operand, row, lane);
    return Insert(copy);
  }
  Value* first = form(value, row);
  if (stride.is_uniform() || lane == getInt32(0)) return first;
  Type* type = first->getType()->isPointerTy() ? getInt64Ty() : first->getType();
  Value* distance = CreateMul(CreateZExt(lane, type), ConstantInt::getSigned(type, stride.step));
  return first->getType()->isPointerTy() ? CreatePtrAdd(first, distance) : CreateAdd(first, distance);
}

Value* WideBuilder::splat(Value* scalar) {
  Type* type = scalar->getType();
  if (!type->isVectorTy() && !type->isStructTy()) return CreateVectorSplat(lanes.width, scalar);
  Value* result = PoisonValue::get(wide_type(type));
  for (unsigned i = 0; i < result->getType()->getStructNumElements(); ++i)
    result = CreateInsertValue(
        result, splat(type->isVectorTy() ? CreateExtractElement(scalar, i) : CreateExtractValue(scalar, i)),
        i);
  return result;
}

Constant* WideBuilder::steps(Type* type, std::int64_t step) const {
  SmallVector<Constant*, 64> values;
  for (std::int64_t lane = 0; lane < lanes.width; ++lane)
    values.push_back(ConstantInt::getSigned(type, lane * step));
  return ConstantVector::get(values);
}

Value* WideBuilder::address_bits(Value* pointers) {
  Type* integers = wide_type(getInt64Ty());
  Value* disguised = CreateBitCast(CreatePtrToInt(pointers, integers), wide_type(getDoubleTy()));
  return CreateBitCast(CreateArithmeticFence(disguised, disguised->getType()), integers);
}

Value* WideBuilder::mask_bits(Value* mask) {
  return CreateBitCast(mask, getIntNTy(lanes.width));
}

// The added bit keeps the index in range when LLVM moves this to where no lane is on. Its x86 code for
// `extractelement` would otherwise read outside the stack.
Value* WideBuilder::first_on(Value* values, Value* mask) {
  Value* bits = CreateOr(mask_bits(mask), APInt::getSignMask(lanes.width));
  return CreateExtractElement(values, CreateBinaryIntrinsic(Intrinsic::cttz, bits, getTrue()));
}

Value* WideBuilder::last_on(Value* values, Value* mask) {
  if (!mask) return CreateExtractElement(values, lanes.width - 1);
  Value* skipped = CreateBinaryIntrinsic(Intrinsic::ctlz, CreateOr(mask_bits(mask), 1), getTrue());
  return CreateExtractElement(values, CreateSub(getIntN(lanes.width, lanes.width - 1), skipped));
}

Value* WideBuilder::all(Value* mask) {
  return CreateICmpEQ(mask_bits(mask), Constant::getAllOnesValue(getIntNTy(lanes.width)));
}

Value* WideBuilder::full_mask() const {
  return ConstantInt::getTrue(wide_type(Type::getInt1Ty(Context)));
}

AllocaInst* WideBuilder::variable(Type* type) {
  return IRBuilder<>(&function_.front().front()).CreateAlloca(type);
}

Value* WideBuilder::harmless_address(Type* pointer_type) {
  const Function& region = *shapes.control().root().block->getParent();
  Value* bytes = is_subroutine(region) ? variable(getInt128Ty()) : form(parameter(region, Param::scratch), 0);
  return CreatePointerCast(bytes, pointer_type);
}

BasicBlock* WideBuilder::new_block(const Twine& name) {
  return BasicBlock::Create(Context, name, &function_);
}

Value* WideBuilder::choose(Value* condition, function_ref<Value*()> likely, function_ref<Value*()> unlikely) {
  const std::array blocks{new_block("usual"), new_block("unusual")};
  BasicBlock* join = new_block("either");
  CreateCondBr(condition, blocks[0], blocks[1], MDBuilder(Context).createBranchWeights(15, 1));
  PHINode* result = nullptr;
  for (const auto [block, emit] : zip(blocks, std::array{likely, unlikely})) {
    SetInsertPoint(block);
    if (Value* value = emit()) {
      if (!result) result = PHINode::Create(value->getType(), 2, "", join);
      result->addIncoming(value, GetInsertBlock());
    }
    CreateBr(join);
  }
  SetInsertPoint(join);
  return result;
}

}  // namespace kl::cpu
