#include "cpu-backend/compiler/passes/widen_masks.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/ir/subroutine.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

bool is_mask(const Value& value) {
  return value.getType()->isVectorTy() && value.getType()->isIntOrIntVectorTy(1);
}

class MaskWidener {
public:
  MaskWidener(Function& function, unsigned register_lanes)
      : function_(function), register_lanes_(register_lanes), b_(function.getContext()) {}

  void widen() {
    split_switches();
    SmallVector<Instruction*> masks;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
      for (Instruction& instruction : *block)
        if (is_mask(instruction)) masks.push_back(&instruction);
    SmallVector<Use*> uses;
    for (Instruction* mask : masks)
      for (Use& use : mask->uses())
        if (!is_logic(*cast<Instruction>(use.getUser()))) uses.push_back(&use);

    choose_word_sizes(masks);
    for (Instruction* mask : masks) words_[mask] = make_words(*mask);
    for (Instruction* mask : masks)
      if (auto* phi = dyn_cast<PHINode>(mask))
        for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
          cast<PHINode>(words_[phi])->addIncoming(words(value, *phi), block);
    for (Use* use : uses) rewrite(*use);
  }

private:
  static bool is_logic(const Instruction& instruction) {
    return is_mask(instruction) && (instruction.isBitwiseLogicOp() ||
                                    isa<PHINode, SelectInst, FreezeInst, ShuffleVectorInst>(instruction));
  }

  /// LLVM merges a test for "all" and one for "any" into a switch.
  void split_switches() {
    for (BasicBlock* block : to_vector(make_pointer_range(function_))) {
      auto* choice = dyn_cast<SwitchInst>(block->getTerminator());
      if (!choice || !isa<BitCastInst>(choice->getCondition()) || choice->getNumCases() != 2) continue;
      const auto all = choice->findCaseValue(
          cast<ConstantInt>(Constant::getAllOnesValue(choice->getCondition()->getType())));
      if (all == choice->case_default() || count(successors(block), all->getCaseSuccessor()) > 1) continue;
      BasicBlock* all_on = all->getCaseSuccessor();
      ConstantInt* ones = all->getCaseValue();
      BasicBlock* rest = block->splitBasicBlock(choice);
      choice->removeCase(all);
      all_on->replacePhiUsesWith(rest, block);
      block->getTerminator()->eraseFromParent();
      b_.SetInsertPoint(block);
      b_.CreateCondBr(b_.CreateICmpEQ(choice->getCondition(), ones), all_on, rest,
                      MDBuilder(b_.getContext()).createBranchWeights(7, 1));
      ConstantFoldTerminator(rest);
    }
  }

  /// Masks that meet get the size of the elements that they are compared from, if those agree.
  void choose_word_sizes(ArrayRef<Instruction*> masks) {
    for (Instruction* mask : masks) {
      families_.insert(mask);
      for (Value* operand : mask->operands())
        if (is_logic(*mask) && is_mask(*operand) && !isa<Constant>(operand))
          families_.unionSets(mask, operand);
    }
    for (Instruction* mask : masks) {
      if (!isa<CmpInst>(mask)) continue;
      const unsigned bits = mask->getOperand(0)->getType()->getScalarSizeInBits();
      unsigned& chosen = word_bits_[families_.getLeaderValue(mask)];
      chosen = (chosen == 0 || chosen == bits) && is_contained({8U, 16U, 64U}, bits) ? bits : 32;
    }
  }

  Type* word_type(Value& mask) {
    return mask.getType()->getWithNewBitWidth(word_bits_.lookup_or(families_.getLeaderValue(&mask), 32U));
  }

  /// `mask` in the form that the family of `member` has.
  Value* words(Value* mask, Value& member) {
    return isa<Constant>(mask)
               ? b_.CreateSExt(mask, mask->getType()->getWithNewType(word_type(member)->getScalarType()))
               : words_.lookup(mask);
  }

  /// This is the last pass before code generation, which gives poison no meaning in these operations.
  Value* make_words(Instruction& mask) {
    b_.SetInsertPoint(isa<PHINode>(mask) ? &mask : mask.getNextNode());
    Value* a = nullptr;
    Value* b = nullptr;
    const auto words = [&](Value* operand) { return this->words(operand, mask); };
    if (!is_logic(mask)) return b_.CreateSExt(&mask, word_type(mask));
    if (isa<PHINode>(mask)) return b_.CreatePHI(word_type(mask), mask.getNumOperands());
    if (isa<FreezeInst>(mask)) return b_.CreateFreeze(words(mask.getOperand(0)));
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&mask))
      return b_.CreateShuffleVector(words(mask.getOperand(0)), words(mask.getOperand(1)),
                                    shuffle->getShuffleMask());
    if (match(&mask, m_LogicalAnd(m_Value(a), m_Value(b)))) return b_.CreateAnd(words(a), words(b));
    if (match(&mask, m_LogicalOr(m_Value(a), m_Value(b)))) return b_.CreateOr(words(a), words(b));
    if (match(&mask, m_Xor(m_Value(a), m_Value(b)))) return b_.CreateXor(words(a), words(b));
    Value* condition = mask.getOperand(0);
    return b_.CreateSelect(is_mask(*condition) ? b_.CreateIsNeg(words(condition)) : condition,
                           words(mask.getOperand(1)), words(mask.getOperand(2)));
  }

  void rewrite(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    auto* mask = cast<Instruction>(use.get());
    b_.SetInsertPoint(user);
    if (isa<BitCastInst>(user)) {
      // Each use gets its own bits, since those that need them all tend to be on rare paths.
      for (Use& bits : make_early_inc_range(user->uses())) {
        auto* reader = cast<Instruction>(bits.getUser());
        if (isa<PHINode>(reader)) continue;
        b_.SetInsertPoint(reader);
        if (!rewrite_test(*reader, words_[mask]))
          bits = b_.CreateBitCast(b_.CreateIsNeg(words_[mask]), user->getType());
      }
      b_.SetInsertPoint(user);
    }
    if (is_logic(*mask) || mask->getParent() != user->getParent()) use = b_.CreateIsNeg(words_[mask]);
  }

  /// "Any" and "all" need only one register's sign bits, once the registers are combined.
  bool rewrite_test(Instruction& test, Value* words) {
    CmpPredicate predicate;
    const bool any = match(&test, m_ICmp(predicate, m_Value(), m_Zero()));
    if (!(any || match(&test, m_ICmp(predicate, m_Value(), m_AllOnes()))) || !ICmpInst::isEquality(predicate))
      return false;
    unsigned lanes = cast<FixedVectorType>(words->getType())->getNumElements();
    for (; lanes * words->getType()->getScalarSizeInBits() > 32 * register_lanes_; lanes /= 2) {
      Value* low = b_.CreateShuffleVector(words, createSequentialMask(0, lanes / 2, 0));
      Value* high = b_.CreateShuffleVector(words, createSequentialMask(lanes / 2, lanes / 2, 0));
      words = any ? b_.CreateOr(low, high) : b_.CreateAnd(low, high);
    }
    Value* bits = b_.CreateBitCast(b_.CreateIsNeg(words), b_.getIntNTy(lanes));
    test.setOperand(0, bits);
    test.setOperand(
        1, any ? Constant::getNullValue(bits->getType()) : Constant::getAllOnesValue(bits->getType()));
    return true;
  }

  Function& function_;
  unsigned register_lanes_;
  IRBuilder<> b_;
  DenseMap<Value*, Value*> words_;
  EquivalenceClasses<Value*> families_;
  DenseMap<Value*, unsigned> word_bits_;
};

}  // namespace

void widen_masks(Entry& stage, const LaunchContext& context) {
  if (context.target.traits().mask_registers) return;
  for (Function* function : with_subroutines(*stage.function)) {
    MaskWidener(*function, context.target.traits().lanes()).widen();
    context.optimiser.run(*function, "adce");
  }
}

}  // namespace kl::cpu
