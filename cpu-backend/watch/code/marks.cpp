#include "cpu-backend/watch/code/marks.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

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

bool has_effect(const Instruction& instruction) {
  if (isa<StoreInst>(instruction) || instruction.isAtomic()) return true;
  return isa<CallInst>(instruction) && instruction.getType()->isVoidTy() &&
         !instruction.isLifetimeStartOrEnd();
}

/// Where the ways from a branch meet again, if they only compute values and do not come back to it.
BasicBlock* join_of_choice(const Instruction& branch, const PostDominatorTree& tree) {
  constexpr std::size_t most_blocks = 64;
  const auto* node = tree.getNode(branch.getParent());
  BasicBlock* join = node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
  SetVector<const BasicBlock*> ways(succ_begin(&branch), succ_end(&branch));
  for (std::size_t i = 0; join && i < ways.size(); ++i) {
    const BasicBlock* way = ways[i];
    if (way == join) continue;
    if (i > most_blocks || way == branch.getParent() || any_of(*way, has_effect)) return nullptr;
    ways.insert(succ_begin(way), succ_end(way));
  }
  return join;
}

/// The operand that fixes an operation's result, whatever the other is.
Constant* absorber_of(const Instruction& instruction) {
  if (!isa<BinaryOperator>(instruction)) return nullptr;
  return ConstantExpr::getBinOpAbsorber(instruction.getOpcode(), instruction.getType());
}

}  // namespace

Marks::Marks(Draft& draft)
    : function_(draft.function), mark_type_(Type::getInt32Ty(draft.function.getContext())) {
  if (!draft.tracks_marks()) return;
  const PostDominatorTree tree(function_);
  SmallVector<const Instruction*> pending;
  for (const Instruction& instruction : instructions(function_))
    if (is_source(instruction)) pending.push_back(&instruction);
  while (!pending.empty()) {
    const Instruction* value = pending.pop_back_val();
    if (!suspects_.insert(value).second) continue;
    for (const User* user : value->users()) {
      const auto* instruction = cast<Instruction>(user);
      if (!user->getType()->isVoidTy() && !accessed_address(*instruction)) pending.push_back(instruction);
      BasicBlock* join = isa<BranchInst, SwitchInst>(user) ? join_of_choice(*instruction, tree) : nullptr;
      if (!join) continue;
      joins_[instruction] = join;
      choices_[join] = {};
      for (const PHINode& phi : join->phis()) pending.push_back(&phi);
    }
  }
}

Marks::Choices& Marks::choices_at(BasicBlock& join) {
  Choices& choices = choices_[&join];
  if (choices.pending) return choices;
  IRBuilder<> b(&function_.front().front());
  choices.pending = b.CreateAlloca(mark_type_);
  b.CreateStore(b.getInt32(0), choices.pending);
  b.SetInsertPoint(join.getFirstInsertionPt());
  choices.made = b.CreateLoad(mark_type_, choices.pending);
  b.CreateStore(b.getInt32(0), choices.pending);
  return choices;
}

bool Marks::pass_on_choice(Instruction& branch) {
  BasicBlock* join = joins_.lookup(&branch);
  if (!join) return false;
  AllocaInst* pending = choices_at(*join).pending;
  IRBuilder<> b(&branch);
  b.CreateStore(merge(b, mark_type_, b.CreateLoad(mark_type_, pending), *branch.getOperand(0)), pending);
  return true;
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
    PHINode* marks = b.CreatePHI(type, phi->getNumIncomingValues());
    phis_.emplace_back(phi, marks);
    if (!choices_.contains(phi->getParent())) return marks;
    LoadInst* made = choices_at(*phi->getParent()).made;
    b.SetInsertPoint(made->getNextNode());
    return b.CreateBinaryIntrinsic(Intrinsic::umax, marks,
                                   type->isVectorTy() ? b.CreateVectorSplat(lanes_of(type), made) : made);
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
  if (Constant* absorber = absorber_of(instruction); absorber && marks) {
    for (Value* source : instruction.operands()) {
      Value* decides = b.CreateAnd(b.CreateICmpEQ(source, absorber), b.CreateIsNull(of(*source)));
      marks = b.CreateSelect(decides, Constant::getNullValue(type), marks);
    }
  }
  return marks;
}

void Marks::visit(Instruction& instruction) {
  if (!may_be_marked(instruction)) return;
  IRBuilder<> b(&instruction);
  Value* marks = derive(b, instruction);
  marks_[&instruction] = marks;
}

void Marks::finish() {
  for (const auto& [phi, marks] : phis_)
    for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
      marks->addIncoming(of(*value), block);
  if (!choices_.empty()) {
    DominatorTree dominators(function_);
    PromoteMemToReg(map_to_vector(choices_, [](const auto& entry) { return entry.second.pending; }),
                    dominators);
  }
  for (Instruction* unset : unset_) {
    unset->replaceAllUsesWith(Constant::getNullValue(unset->getType()));
    unset->eraseFromParent();
  }
}

}  // namespace kl::cpu::watch
