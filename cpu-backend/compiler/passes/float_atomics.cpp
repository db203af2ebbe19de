#include "cpu-backend/compiler/passes/float_atomics.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

Value* bits_of(Value* value) {
  auto* cast = dyn_cast<BitCastInst>(value);
  return cast ? cast->getOperand(0) : value;
}

/// A block that repeats until its exchange succeeds, and has no other effect.
class RetryLoop {
public:
  explicit RetryLoop(AtomicCmpXchgInst& exchange)
      : exchange_(exchange), block_(*exchange.getParent()), guess_(bits_of(exchange.getCompareOperand())) {}

  /// Whether it was such a loop, and added the same amount in each try.
  bool replace() {
    auto* branch = dyn_cast<BranchInst>(block_.getTerminator());
    if (!branch || !branch->isConditional() || count(successors(&block_), &block_) != 1) return false;
    const bool leaves_if_true = branch->getSuccessor(1) == &block_;
    if (meaning_of(branch->getCondition()) != leaves_if_true || !is_fixed(exchange_.getPointerOperand()) ||
        !all_of(block_, [&](const Instruction& instruction) { return is_harmless(instruction); }))
      return false;
    IRBuilder<> b(&*block_.getFirstNonPHIIt());
    b.SetCurrentDebugLocation(exchange_.getDebugLoc());
    Value* amount = find_amount(b);
    if (!amount) return false;

    // The old value is now the guess that succeeds. All that follows from it in the block comes after it.
    AtomicRMWInst* update = b.CreateAtomicRMW(AtomicRMWInst::FAdd, exchange_.getPointerOperand(), amount,
                                              exchange_.getAlign(), exchange_.getSuccessOrdering());
    update->setAAMetadata(exchange_.getAAMetadata());
    SmallVector<Value*> guesses{guess_};
    if (const auto* phi = dyn_cast<PHINode>(guess_)) append_range(guesses, phi->operands());
    guess_->replaceAllUsesWith(b.CreateBitCast(update, guess_->getType()));
    Value* old = b.CreateBitCast(update, exchange_.getCompareOperand()->getType());
    exchange_.replaceAllUsesWith(b.CreateInsertValue(
        b.CreateInsertValue(PoisonValue::get(exchange_.getType()), old, 0), b.getTrue(), 1));
    exchange_.eraseFromParent();
    branch->setCondition(b.getInt1(leaves_if_true));
    // The first guess was a volatile read, which would otherwise stay.
    for (Value* guess : guesses)
      if (auto* read = dyn_cast<LoadInst>(bits_of(guess));
          read && read->getPointerOperand() == update->getPointerOperand() && only_feeds_guess(*read))
        make_plain(*read);
    return true;
  }

private:
  static void make_plain(LoadInst& read) {
    read.setVolatile(false);
    read.setAtomic(AtomicOrdering::NotAtomic);
  }

  bool only_feeds_guess(const Value& value) const {
    return all_of(value.users(), [&](const User* user) {
      return user == guess_ || (isa<BitCastInst>(user) && only_feeds_guess(*user));
    });
  }

  bool is_fixed(const Value* value) const {
    const auto* instruction = dyn_cast<Instruction>(value);
    return !instruction || instruction->getParent() != &block_;
  }

  /// Nothing but the guess may differ between tries, or show how many there were.
  bool is_harmless(const Instruction& instruction) const {
    if (&instruction == &exchange_) return true;
    if (&instruction != guess_) return !isa<PHINode>(instruction) && !instruction.mayReadOrWriteMemory();
    const auto* read = dyn_cast<LoadInst>(guess_);
    if (read) return read->getPointerOperand() == exchange_.getPointerOperand();
    const auto* phi = dyn_cast<PHINode>(guess_);
    return phi && is_seen(phi->getIncomingValueForBlock(&block_));
  }

  bool is_seen(Value* value) const {
    return match(bits_of(value), m_ExtractValue<0>(m_Specific(&exchange_)));
  }

  /// True if `condition` says that the exchange succeeded, and false if it says that it failed.
  std::optional<bool> meaning_of(Value* condition) const {
    if (match(condition, m_ExtractValue<1>(m_Specific(&exchange_)))) return true;
    const auto* comparison = dyn_cast<ICmpInst>(condition);
    if (!comparison || !comparison->isEquality()) return std::nullopt;
    for (unsigned side = 0; side < 2; ++side)
      if (is_seen(comparison->getOperand(side)) && bits_of(comparison->getOperand(1 - side)) == guess_)
        return comparison->getPredicate() == ICmpInst::ICMP_EQ;
    return std::nullopt;
  }

  Value* find_amount(IRBuilder<>& b) const {
    auto* sum = dyn_cast<BinaryOperator>(bits_of(exchange_.getNewValOperand()));
    if (!sum || is_fixed(guess_) || !(sum->getType()->isFloatTy() || sum->getType()->isDoubleTy()))
      return nullptr;
    for (unsigned side = 0; side < 2; ++side) {
      Value* amount = sum->getOperand(1 - side);
      if (bits_of(sum->getOperand(side)) != guess_ || !is_fixed(amount)) continue;
      if (sum->getOpcode() == Instruction::FAdd) return amount;
      if (sum->getOpcode() == Instruction::FSub && side == 0) return b.CreateFNeg(amount);
    }
    return nullptr;
  }

  AtomicCmpXchgInst& exchange_;
  BasicBlock& block_;
  Value* guess_;  ///< of what the memory holds
};

}  // namespace

void recognise_float_atomics(WorkItem& stage, const LaunchContext& context) {
  SmallVector<AtomicCmpXchgInst*> exchanges;
  for (Instruction& instruction : instructions(stage.function))
    if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) exchanges.push_back(exchange);
  bool changed = false;
  for (AtomicCmpXchgInst* exchange : exchanges) changed |= RetryLoop(*exchange).replace();
  if (changed) context.optimiser.run(*stage.function, "simplifycfg,combine,adce");
}

}  // namespace kl::cpu
