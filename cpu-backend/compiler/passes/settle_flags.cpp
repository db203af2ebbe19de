#include "cpu-backend/compiler/passes/settle_flags.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

/// The instructions whose every result goes on to form an address or to decide a branch.
class CertainUses {
public:
  /// `order` has definitions before their uses.
  CertainUses(Function& function, ArrayRef<Instruction*> order)
      : dominators_(function), post_dominators_(function), loops_(dominators_) {
    for (const Instruction* value : reverse(order))
      if (any_of(value->uses(), [&](const Use& use) { return is_certain(*value, use); })) used_.insert(value);
  }

  bool contains(const Instruction& value) const { return used_.contains(&value); }

private:
  bool is_certain(const Instruction& value, const Use& use) const {
    const auto* user = cast<Instruction>(use.getUser());
    if (const auto* phi = dyn_cast<PHINode>(user)) {
      const BasicBlock* from = phi->getIncomingBlock(use);
      return contains(*phi) && from->getSingleSuccessor() && always_follows(*from, *value.getParent());
    }
    const bool must_be_defined = isa<BranchInst>(user) || accessed_address(*user) == &value;
    return (must_be_defined || (contains(*user) && propagatesPoison(use))) &&
           always_follows(*user->getParent(), *value.getParent());
  }

  /// Whether `later` runs after `earlier`, and before `earlier` runs again.
  bool always_follows(const BasicBlock& later, const BasicBlock& earlier) const {
    if (&later == &earlier) return true;
    if (!post_dominators_.dominates(&later, &earlier)) return false;
    const Loop* loop = loops_.getLoopFor(&earlier);
    return !loop || (loop->contains(&later) && dominators_.dominates(&later, loop->getLoopLatch()));
  }

  DominatorTree dominators_;
  PostDominatorTree post_dominators_;
  LoopInfo loops_;
  SmallPtrSet<const Instruction*, 32> used_;
};

/// Sets the flags that follow from what operands can be.
class Prover {
public:
  explicit Prover(const DataLayout& layout) : query_(layout) {}

  /// Instructions must come after their operands, and have only flags that hold.
  void visit(Instruction& instruction) {
    if (!instruction.getType()->isIntegerTy()) return;
    const unsigned bits = instruction.getType()->getIntegerBitWidth();
    if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) {
      const ConstantRange left = range_of(operation->getOperand(0));
      const ConstantRange right = range_of(operation->getOperand(1));
      ranges_.try_emplace(operation, left.binaryOp(operation->getOpcode(), right));
      if (!isa<OverflowingBinaryOperator>(operation)) return;
      const auto never_wraps = [&](unsigned kind) {
        return ConstantRange::makeGuaranteedNoWrapRegion(operation->getOpcode(), right, kind).contains(left);
      };
      if (never_wraps(OverflowingBinaryOperator::NoSignedWrap)) operation->setHasNoSignedWrap();
      if (never_wraps(OverflowingBinaryOperator::NoUnsignedWrap)) operation->setHasNoUnsignedWrap();
    } else if (isa<ZExtInst, SExtInst, TruncInst>(instruction)) {
      const ConstantRange source = range_of(instruction.getOperand(0));
      ranges_.try_emplace(&instruction, source.castOp(cast<CastInst>(instruction).getOpcode(), bits));
      if (isa<ZExtInst>(instruction) && source.isAllNonNegative()) instruction.setNonNeg();
      if (isa<TruncInst>(instruction) && source.getMinSignedBits() <= bits) instruction.setHasNoSignedWrap();
    }
  }

private:
  ConstantRange range_of(const Value* value) const {
    const ConstantRange known = computeConstantRangeIncludingKnownBits(value, /*ForSigned=*/true, query_);
    const auto derived = ranges_.find(value);
    return derived == ranges_.end() ? known : known.intersectWith(derived->second, ConstantRange::Signed);
  }

  SimplifyQuery query_;
  DenseMap<const Value*, ConstantRange> ranges_;
};

/// An `or` that is disjoint wherever it matters is a sum there, and a sum is regular in every lane.
Instruction* replace_with_sum(Instruction& disjoint) {
  Instruction* sum = IRBuilder<>(&disjoint).Insert(
      BinaryOperator::CreateAdd(disjoint.getOperand(0), disjoint.getOperand(1)), disjoint.getName());
  disjoint.replaceAllUsesWith(sum);
  disjoint.eraseFromParent();
  return sum;
}

/// Where an address in small memory is valid, its 32-bit index is the same signed or unsigned. Taken as
/// signed, it also steps evenly through the invalid addresses just below a buffer.
void extend_indices_by_sign(GetElementPtrInst& address) {
  if (!address.isInBounds()) return;
  for (Use& index : address.indices()) {
    const auto* extension = dyn_cast<ZExtInst>(index);
    if (!extension || extension->hasNonNeg() || !extension->getSrcTy()->isIntegerTy(32)) continue;
    index = IRBuilder<>(&address).CreateSExt(extension->getOperand(0), extension->getType());
  }
}

}  // namespace

void settle_poison_flags(Function& function, bool small_memory) {
  SmallVector<Instruction*> order;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    append_range(order, make_pointer_range(*block));

  const CertainUses certain(function, order);
  SmallPtrSet<const Instruction*, 32> doubtful;
  SmallPtrSet<const Instruction*, 8> were_disjoint;
  for (Instruction* instruction : order) {
    if (certain.contains(*instruction)) continue;
    doubtful.insert(instruction);
    if (match(instruction, m_DisjointOr(m_Value(), m_Value()))) were_disjoint.insert(instruction);
    if (instruction->getType()->isIntegerTy()) instruction->dropPoisonGeneratingFlags();
  }

  Prover prover(function.getDataLayout());
  for (Instruction* instruction : order) {
    if (auto* address = dyn_cast<GetElementPtrInst>(instruction)) {
      if (small_memory && doubtful.contains(address)) extend_indices_by_sign(*address);
    } else if (were_disjoint.contains(instruction)) {
      if (haveNoCommonBitsSet(instruction->getOperand(0), instruction->getOperand(1),
                              function.getDataLayout()))
        cast<PossiblyDisjointInst>(instruction)->setIsDisjoint(true);
      else
        instruction = replace_with_sum(*instruction);
    }
    prover.visit(*instruction);
  }
}

}  // namespace kl::cpu
