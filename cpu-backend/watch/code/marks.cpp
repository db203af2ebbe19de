#include "cpu-backend/watch/code/marks.h"

#include "cpu-backend/watch/code/objects.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

/// The host gives every buffer its contents, so only the other memory can be unwritten.
bool is_source(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (!load) return callee_name(instruction).starts_with(unset_prefix);
  const auto space = static_cast<AddressSpace>(load->getPointerAddressSpace());
  const bool is_argument = isa<Argument>(getUnderlyingObject(load->getPointerOperand()));
  return space != AddressSpace::global && space != AddressSpace::constant && !is_argument &&
         !load->isAtomic();
}

}  // namespace

Marks::Marks(Subject& subject) : mark_type_(Type::getInt32Ty(subject.function.getContext())) {
  if (!subject.tracks_marks()) return;
  SmallVector<const Instruction*> pending;
  for (const Instruction& instruction : instructions(subject.function))
    if (is_source(instruction)) pending.push_back(&instruction);
  while (!pending.empty()) {
    const Instruction* value = pending.pop_back_val();
    if (!suspects_.insert(value).second) continue;
    for (const User* user : value->users()) {
      const auto* instruction = cast<Instruction>(user);
      if (!user->getType()->isVoidTy() && !accessed_address(*instruction)) pending.push_back(instruction);
    }
  }
}

Type* Marks::type_for(const Type* type) const {
  return type->isVectorTy() ? FixedVectorType::get(mark_type_, lanes_of(type))
                            : static_cast<Type*>(mark_type_);
}

Value* Marks::of(Value& value) const {
  Value* marks = marks_.lookup(&value);
  return marks ? marks : Constant::getNullValue(type_for(value.getType()));
}

Value* Marks::any_of(IRBuilderBase& b, Value& value) const {
  return value.getType()->isVectorTy() ? b.CreateIntMaxReduce(of(value)) : of(value);
}

/// Lane by lane where the widths agree; otherwise any lane of the operand marks the whole result.
Value* Marks::merge(IRBuilderBase& b, Type* type, Value* marks, Value& operand) const {
  if (!may_be_marked(operand)) return marks;
  Value* own = of(operand);
  if (own->getType() != type) {
    own = any_of(b, operand);
    if (type->isVectorTy()) own = b.CreateVectorSplat(lanes_of(type), own);
  }
  return marks ? b.CreateBinaryIntrinsic(Intrinsic::umax, marks, own) : own;
}

Value* Marks::derive(IRBuilderBase& b, Instruction& instruction) {
  Type* type = type_for(instruction.getType());
  const auto operand = [&](unsigned index) { return of(*instruction.getOperand(index)); };
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    phis_.push_back(phi);
    return b.CreatePHI(type, phi->getNumIncomingValues());
  }
  if (callee_name(instruction).starts_with(unset_prefix)) {
    unset_.push_back(&instruction);
    const std::uint64_t site = cast<ConstantInt>(instruction.getOperand(0))->getZExtValue();
    return ConstantInt::get(type, mark_of_declaration(site));
  }
  switch (instruction.getOpcode()) {
    case Instruction::Select:
      return merge(b, type, b.CreateSelect(instruction.getOperand(0), operand(1), operand(2)),
                   *instruction.getOperand(0));
    case Instruction::ExtractElement:
      return merge(b, type, b.CreateFreeze(b.CreateExtractElement(operand(0), instruction.getOperand(1))),
                   *instruction.getOperand(1));
    case Instruction::InsertElement:
      return b.CreateInsertElement(operand(0), operand(1), instruction.getOperand(2));
    case Instruction::ShuffleVector: {
      const ArrayRef<int> mask = cast<ShuffleVectorInst>(instruction).getShuffleMask();
      const auto defined = map_to_vector(mask, [&](int lane) -> Constant* { return b.getInt1(lane >= 0); });
      return b.CreateSelect(ConstantVector::get(defined), b.CreateShuffleVector(operand(0), operand(1), mask),
                            Constant::getNullValue(type));
    }
    default:
      break;
  }
  Value* marks = nullptr;
  for (Value* source : instruction.operands()) marks = merge(b, type, marks, *source);
  return marks;
}

void Marks::visit(Instruction& instruction) {
  if (!may_be_marked(instruction)) return;
  IRBuilder<> b(&instruction);
  Value* marks = derive(b, instruction);
  marks_[&instruction] = marks;
}

void Marks::finish() {
  for (PHINode* phi : phis_)
    for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
      cast<PHINode>(of(*phi))->addIncoming(of(*value), block);
  for (Instruction* unset : unset_) {
    unset->replaceAllUsesWith(Constant::getNullValue(unset->getType()));
    unset->eraseFromParent();
  }
}

}  // namespace kl::cpu::watch
