#include "cpu-backend/compiler/passes/widen_masks.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/compilation.h"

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
    SmallVector<Instruction*> masks;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
      for (Instruction& instruction : *block)
        if (is_mask(instruction)) masks.push_back(&instruction);
    SmallVector<Use*> uses;
    for (Instruction* mask : masks)
      for (Use& use : mask->uses())
        if (!is_logic(*cast<Instruction>(use.getUser()))) uses.push_back(&use);

    for (Instruction* mask : masks) words_[mask] = make_words(*mask);
    for (Instruction* mask : masks)
      if (auto* phi = dyn_cast<PHINode>(mask))
        for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
          cast<PHINode>(words_[phi])->addIncoming(words(value), block);
    for (Use* use : uses) rewrite(*use);
  }

private:
  static bool is_logic(const Instruction& instruction) {
    return is_mask(instruction) &&
           (instruction.isBitwiseLogicOp() || isa<PHINode, SelectInst, FreezeInst>(instruction));
  }

  Type* word_type(const Value& mask) { return mask.getType()->getWithNewBitWidth(32); }
  Value* words(Value* mask) {
    return isa<Constant>(mask) ? b_.CreateSExt(mask, word_type(*mask)) : words_.lookup(mask);
  }

  /// This is the last pass before code generation, which gives poison no meaning in these operations.
  Value* make_words(Instruction& mask) {
    b_.SetInsertPoint(isa<PHINode>(mask) ? &mask : mask.getNextNode());
    Value* a = nullptr;
    Value* b = nullptr;
    if (!is_logic(mask)) return b_.CreateSExt(&mask, word_type(mask));
    if (isa<PHINode>(mask)) return b_.CreatePHI(word_type(mask), mask.getNumOperands());
    if (isa<FreezeInst>(mask)) return b_.CreateFreeze(words(mask.getOperand(0)));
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
    if (isa<BitCastInst>(user))
      for (User* test : make_early_inc_range(user->users()))
        rewrite_test(*cast<Instruction>(test), words(mask));
    if (is_logic(*mask) || mask->getParent() != user->getParent()) use = b_.CreateIsNeg(words(mask));
  }

  /// "Any" and "all" need only one register's sign bits, once the registers are combined.
  void rewrite_test(Instruction& test, Value* words) {
    CmpPredicate predicate;
    const bool any = match(&test, m_ICmp(predicate, m_Value(), m_Zero()));
    if (!(any || match(&test, m_ICmp(predicate, m_Value(), m_AllOnes()))) || !ICmpInst::isEquality(predicate))
      return;
    unsigned lanes = cast<FixedVectorType>(words->getType())->getNumElements();
    for (; lanes > register_lanes_; lanes /= 2) {
      Value* low = b_.CreateShuffleVector(words, createSequentialMask(0, lanes / 2, 0));
      Value* high = b_.CreateShuffleVector(words, createSequentialMask(lanes / 2, lanes / 2, 0));
      words = any ? b_.CreateOr(low, high) : b_.CreateAnd(low, high);
    }
    Value* bits = b_.CreateBitCast(b_.CreateIsNeg(words), b_.getIntNTy(lanes));
    test.setOperand(0, bits);
    test.setOperand(
        1, any ? Constant::getNullValue(bits->getType()) : Constant::getAllOnesValue(bits->getType()));
  }

  Function& function_;
  unsigned register_lanes_;
  IRBuilder<> b_;
  DenseMap<Value*, Value*> words_;
};

}  // namespace

void widen_masks(Compilation& compilation) {
  if (compilation.target.traits().mask_registers) return;
  MaskWidener(*compilation.entry, compilation.target.traits().lanes()).widen();
  compilation.optimiser.run(*compilation.entry, "adce");
}

}  // namespace kl::cpu
