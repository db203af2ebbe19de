#include "cpu-backend/compiler/vectoriser/wide_atomic.h"

#include "cpu-backend/compiler/analysis/locality.h"

using namespace llvm;

namespace kl::cpu {
namespace {

using Update = AtomicRMWInst;

bool adds(const Update& update) {
  return update.getOperation() == Update::Add || update.getOperation() == Update::Sub;
}

/// The operand that leaves memory as it is, for an operation whose updates can be combined in any order.
Constant* identity_of(Update::BinOp operation, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  switch (operation) {
    case Update::Add:
    case Update::Sub:
    case Update::Or:
    case Update::Xor:
    case Update::UMax:
      return Constant::getNullValue(type);
    case Update::And:
    case Update::UMin:
      return Constant::getAllOnesValue(type);
    case Update::FAdd:
      return bits >= 32 ? ConstantFP::getNegativeZero(type) : nullptr;
    case Update::Max:
      return ConstantInt::get(type, APInt::getSignedMinValue(bits));
    case Update::Min:
      return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
    default:
      return nullptr;
  }
}

Value* reduce(WideBuilder& b, Update::BinOp operation, Value* operands) {
  switch (operation) {
    case Update::And:
      return b.CreateAndReduce(operands);
    case Update::Or:
      return b.CreateOrReduce(operands);
    case Update::Xor:
      return b.CreateXorReduce(operands);
    case Update::Max:
    case Update::UMax:
      return b.CreateIntMaxReduce(operands, operation == Update::Max);
    case Update::Min:
    case Update::UMin:
      return b.CreateIntMinReduce(operands, operation == Update::Min);
    case Update::FAdd: {
      CallInst* sum =
          b.CreateFAddReduce(identity_of(operation, operands->getType()->getScalarType()), operands);
      sum->setHasAllowReassoc(true);
      return sum;
    }
    default:
      return b.CreateAddReduce(operands);
  }
}

/// For each lane, the sum of the lanes before it.
Value* exclusive_sums(WideBuilder& b, Value* operands) {
  Value* sums = operands;
  for (unsigned distance = 1; distance < b.lanes.width; distance *= 2) {
    SmallVector<int, 64> earlier;
    for (unsigned lane = 0; lane < b.lanes.width; ++lane)
      earlier.push_back(lane < distance ? b.lanes.width : lane - distance);
    sums = b.CreateAdd(sums, b.CreateShuffleVector(sums, Constant::getNullValue(sums->getType()), earlier));
  }
  return b.CreateSub(sums, operands);
}

}  // namespace

bool can_merge_lanes(const WideBuilder& b, const Update& update) {
  return b.shapes.stride(update.getPointerOperand()).is_uniform() &&
         identity_of(update.getOperation(), update.getType()) && (update.use_empty() || adds(update));
}

bool is_scattered_update(const WideBuilder& b, const Instruction& instruction) {
  const auto* update = dyn_cast<Update>(&instruction);
  return update && update->use_empty() && update->getOrdering() == AtomicOrdering::Monotonic &&
         !b.shapes.stride(update->getPointerOperand()).is_uniform() && !updates_own_row(*update, b.shapes);
}

Value* emit_merged_atomic(WideBuilder& b, Update& update, const Row& row) {
  Value* operands = b.wide(update.getValOperand(), row.index);
  if (row.mask)
    operands = b.CreateSelect(row.mask, operands, identity_of(update.getOperation(), operands->getType()));
  const auto apply = [&] {
    Instruction* merged = update.clone();
    merged->setOperand(0, b.form(update.getPointerOperand(), row.index));
    merged->setOperand(1, reduce(b, update.getOperation(), operands));
    return b.Insert(merged);
  };
  Value* before = row.may_be_empty
                      ? b.choose(b.any(row.mask), apply, [&] { return PoisonValue::get(update.getType()); })
                      : apply();
  if (update.use_empty()) return nullptr;
  return b.CreateBinOp(update.getOperation() == Update::Add ? Instruction::Add : Instruction::Sub,
                       b.splat(before), exclusive_sums(b, operands));
}

}  // namespace kl::cpu
