#include "cpu-backend/compiler/passes/float_atomics.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "cpu-backend/compiler/ir/access_hints.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

Value* bits_of(Value* value) {
  auto* cast = dyn_cast<BitCastInst>(value);
  return cast ? cast->getOperand(0) : value;
}

void make_plain(LoadInst& read) {
  read.setVolatile(false);
  read.setAtomic(AtomicOrdering::NotAtomic);
}

bool is_seen_by(Value* value, const AtomicCmpXchgInst& exchange) {
  return match(bits_of(value), m_ExtractValue<0>(m_Specific(&exchange)));
}

/// True if `condition` says that `exchange` succeeded, and false if it says that it failed.
std::optional<bool> meaning_of(Value* condition, AtomicCmpXchgInst& exchange) {
  if (match(condition, m_ExtractValue<1>(m_Specific(&exchange)))) return true;
  const auto* comparison = dyn_cast<ICmpInst>(condition);
  if (!comparison || !comparison->isEquality()) return std::nullopt;
  for (unsigned side = 0; side < 2; ++side)
    if (is_seen_by(comparison->getOperand(side), exchange) &&
        bits_of(comparison->getOperand(1 - side)) == bits_of(exchange.getCompareOperand()))
      return comparison->getPredicate() == ICmpInst::ICMP_EQ;
  return std::nullopt;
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
    if (meaning_of(branch->getCondition(), exchange_) != leaves_if_true ||
        !is_fixed(exchange_.getPointerOperand()) ||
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
    return phi && is_seen_by(phi->getIncomingValueForBlock(&block_), exchange_);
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

/// Whether the code after `loop` cannot tell how it went.
bool leaves_no_trace(const Loop& loop) {
  const BasicBlock* exit = loop.getUniqueExitBlock();
  const auto stays_inside = [&](const Instruction& instruction) {
    return all_of(instruction.users(),
                  [&](const User* user) { return loop.contains(cast<Instruction>(user)); });
  };
  const auto is_same_from_all = [&](const PHINode& phi) {
    SmallPtrSet<const Value*, 2> values;
    for (const Use& value : phi.incoming_values())
      if (loop.contains(phi.getIncomingBlock(value))) values.insert(value);
    return values.size() == 1;
  };
  return exit && all_of(exit->phis(), is_same_from_all) &&
         all_of(loop.blocks(), [&](const BasicBlock* block) { return all_of(*block, stays_inside); });
}

/// A loop that may also give up before its exchange, as an atomic maximum does. It goes round only when
/// the exchange fails, and then with what the memory holds.
class GuardedRetryLoop {
public:
  GuardedRetryLoop(AtomicCmpXchgInst& exchange, const Loop& loop)
      : exchange_(exchange), loop_(loop), guess_(bits_of(exchange.getCompareOperand())) {}

  bool is_one() const {
    const auto* branch = dyn_cast<BranchInst>(exchange_.getParent()->getTerminator());
    if (!branch || !branch->isConditional() || loop_.getLoopLatch() != exchange_.getParent() ||
        loop_.getNumBlocks() != 2 || !loop_.isLoopInvariant(exchange_.getPointerOperand()) ||
        meaning_of(branch->getCondition(), exchange_) != (branch->getSuccessor(1) == loop_.getHeader()))
      return false;
    const auto is_harmless = [&](const Instruction& i) {
      return &i == &exchange_ || &i == guess_ || (!isa<PHINode>(i) && !i.mayReadOrWriteMemory());
    };
    const auto* phi = dyn_cast<PHINode>(guess_);
    const bool is_fresh =
        phi ? phi->getParent() == loop_.getHeader() &&
                  is_seen_by(phi->getIncomingValueForBlock(exchange_.getParent()), exchange_)
            : as_read(guess_) && loop_.contains(as_read(guess_));
    return is_fresh && leaves_no_trace(loop_) &&
           all_of(loop_.blocks(), [&](const BasicBlock* block) { return all_of(*block, is_harmless); });
  }

  /// Its reads need not be made lane by lane, nor does it keep a region from having lanes.
  void relax() {
    retry_hint.put_on(exchange_);
    if (LoadInst* read = as_read(guess_)) make_plain(*read);
    if (const auto* phi = dyn_cast<PHINode>(guess_))
      for (Value* first : phi->operands())
        if (LoadInst* read = as_read(first); read && read->hasOneUse() && first->hasOneUse())
          make_plain(*read);
  }

  /// Drops a test of whether an addition would change anything, which leaves a `RetryLoop`.
  void drop_needless_guard() {
    auto* guard = dyn_cast<BranchInst>(loop_.getHeader()->getTerminator());
    auto* sum = dyn_cast<BinaryOperator>(bits_of(exchange_.getNewValOperand()));
    if (!guard || !guard->isConditional() || !sum || sum->getOpcode() != Instruction::FAdd) return;
    const unsigned side = bits_of(sum->getOperand(0)) == guess_ ? 1 : 0;
    Value* amount = sum->getOperand(side);
    Value* old = sum->getOperand(1 - side);
    const bool leaves_if_true = !loop_.contains(guard->getSuccessor(0));
    const auto* test = dyn_cast<FCmpInst>(guard->getCondition());
    if (!test || !loop_.isLoopInvariant(amount) || bits_of(old) != guess_ || !loop_.getLoopPredecessor() ||
        test->getPredicate() != (leaves_if_true ? FCmpInst::FCMP_OEQ : FCmpInst::FCMP_UNE) ||
        !is_contained(test->operands(), sum) || !is_contained(test->operands(), old))
      return;
    // Only a negative zero leaves both zeros as they are.
    IRBuilder<> b(loop_.getLoopPredecessor()->getTerminator());
    Constant* nothing = ConstantFP::getNegativeZero(amount->getType());
    sum->setOperand(side, b.CreateSelect(b.CreateFCmpOEQ(amount, nothing), nothing, amount));
    guard->setCondition(b.getInt1(!leaves_if_true));
  }

private:
  LoadInst* as_read(Value* value) const {
    auto* read = dyn_cast<LoadInst>(bits_of(value));
    return read && read->getPointerOperand() == exchange_.getPointerOperand() &&
                   !isStrongerThanMonotonic(read->getOrdering())
               ? read
               : nullptr;
  }

  AtomicCmpXchgInst& exchange_;
  const Loop& loop_;
  Value* guess_;
};

/// Replaces `while ((v = atomic_xchg(p, atomic_xchg(p, 0) + v)) != 0)`, of which `put` is the outer exchange.
bool replace_swapping_loop(AtomicRMWInst& put) {
  BasicBlock& block = *put.getParent();
  auto* sum = dyn_cast<BinaryOperator>(bits_of(put.getValOperand()));
  auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  if (!sum || sum->getOpcode() != Instruction::FAdd || sum->getType()->isHalfTy() || !branch ||
      !branch->isConditional() || count(successors(&block), &block) != 1 || pred_size(&block) != 2)
    return false;
  const unsigned side = isa<PHINode>(sum->getOperand(0)) ? 0 : 1;
  auto* carried = dyn_cast<PHINode>(sum->getOperand(side));
  auto* take = dyn_cast<AtomicRMWInst>(bits_of(sum->getOperand(1 - side)));
  const auto* test = dyn_cast<CmpInst>(branch->getCondition());
  if (!carried || !take || !test || carried->getParent() != &block || take->getParent() != &block ||
      take->getOperation() != AtomicRMWInst::Xchg || take->getPointerOperand() != put.getPointerOperand() ||
      !match(take->getValOperand(), m_Zero()) || bits_of(carried->getIncomingValueForBlock(&block)) != &put ||
      bits_of(test->getOperand(0)) != &put || !match(test->getOperand(1), m_Zero()))
    return false;
  const auto repeats = branch->getSuccessor(0) == &block ? test->getPredicate() : test->getInversePredicate();
  const auto is_part = [&](const Instruction& i) {
    const bool is_known =
        is_contained<std::initializer_list<const Value*>>({carried, take, sum, &put, test, branch}, &i);
    return (is_known || isa<BitCastInst>(i)) && !i.isUsedOutsideOfBlock(&block);
  };
  if ((repeats != CmpInst::FCMP_UNE && repeats != CmpInst::ICMP_NE) || !all_of(block, is_part)) return false;

  IRBuilder<> b(&put);
  b.CreateAtomicRMW(AtomicRMWInst::FAdd, put.getPointerOperand(), carried, put.getAlign(), put.getOrdering())
      ->setAAMetadata(put.getAAMetadata());
  branch->setCondition(b.getInt1(branch->getSuccessor(0) != &block));
  for (AtomicRMWInst* exchange : {&put, take}) {
    exchange->replaceAllUsesWith(Constant::getNullValue(exchange->getType()));
    exchange->eraseFromParent();
  }
  return true;
}

template <class Atomic>
SmallVector<Atomic*> all_in(Function& function) {
  SmallVector<Atomic*> found;
  for (Instruction& instruction : instructions(function))
    if (auto* atomic = dyn_cast<Atomic>(&instruction)) found.push_back(atomic);
  return found;
}

bool replace_additions(Function& item) {
  bool changed = false;
  for (AtomicCmpXchgInst* exchange : all_in<AtomicCmpXchgInst>(item))
    changed |= RetryLoop(*exchange).replace();
  // A loop's inner exchange comes first, and has been seen when the outer erases it.
  for (AtomicRMWInst* update : all_in<AtomicRMWInst>(item))
    changed |= update->getOperation() == AtomicRMWInst::Xchg && replace_swapping_loop(*update);
  return changed;
}

void relax_guarded_loops(Function& item) {
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  for (AtomicCmpXchgInst* exchange : all_in<AtomicCmpXchgInst>(item)) {
    const Loop* loop = loops.getLoopFor(exchange->getParent());
    if (!loop) continue;
    GuardedRetryLoop retry(*exchange, *loop);
    if (!retry.is_one()) continue;
    retry.relax();
    retry.drop_needless_guard();
  }
}

}  // namespace

void recognise_float_atomics(WorkItem& stage, const LaunchContext& context) {
  Function& item = *stage.function;
  bool changed = replace_additions(item);
  if (!all_in<AtomicCmpXchgInst>(item).empty() && !is_huge(item)) {
    // Clang leaves a scope through a switch.
    context.optimiser.run(item, "jump-threading,simplifycfg");
    relax_guarded_loops(item);
    context.optimiser.run(item, "simplifycfg");
    changed |= replace_additions(item);
  }
  if (changed) context.optimiser.run(item, "simplifycfg,combine,adce");
}

}  // namespace kl::cpu
