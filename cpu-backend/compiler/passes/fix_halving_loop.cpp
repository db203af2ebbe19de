#include "cpu-backend/compiler/passes/fix_halving_loop.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

constexpr std::uint64_t greatest_start = 1 << 12;

/// What `value` is half of, if that is not negative.
Value* halved(Value* value) {
  Value* whole = nullptr;
  return match(value, m_Shr(m_Value(whole), m_One())) ||
                 match(value, m_IDiv(m_Value(whole), m_SpecificInt(2)))
             ? whole
             : nullptr;
}

/// A bound on `value`, if it is zero or a small power of two.
std::optional<std::uint64_t> greatest_power(Value* value, ScalarEvolution& evolution) {
  if (Value* whole = halved(value))
    if (const auto greatest = greatest_power(whole, evolution)) return *greatest / 2;
  const SCEV* expression = evolution.getSCEV(value);
  const APInt greatest = evolution.getSignedRange(expression)
                             .intersectWith(evolution.getUnsignedRange(expression))
                             .getUnsignedMax();
  if (greatest.ugt(4 * greatest_start) ||
      !isKnownToBeAPowerOfTwo(value, evolution.getDataLayout(), /*OrZero=*/true))
    return std::nullopt;
  return llvm::bit_floor(greatest.getZExtValue());
}

/// Whether the loop ends after the iteration in which `counter` is 1.
bool ends_at_one(const Loop& loop, const PHINode& counter) {
  const ICmpInst* test = loop.getLatchCmpInst();
  const APInt* limit = nullptr;
  if (!test || !match(test->getOperand(1), m_APInt(limit))) return false;
  const bool tests_next = test->getOperand(0) == counter.getIncomingValueForBlock(loop.getLoopLatch());
  if (!tests_next && test->getOperand(0) != &counter) return false;
  const bool holds =
      ICmpInst::compare(APInt(limit->getBitWidth(), tests_next ? 0 : 1), *limit, test->getPredicate());
  return !loop.contains(loop.getLoopLatch()->getTerminator()->getSuccessor(holds ? 0 : 1));
}

}  // namespace

std::optional<HalvingLoop> HalvingLoop::find(Loop& loop, ScalarEvolution& evolution) {
  if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch()) return std::nullopt;
  for (PHINode& counter : loop.getHeader()->phis()) {
    if (halved(counter.getIncomingValueForBlock(loop.getLoopLatch())) != &counter ||
        counter.getType()->getIntegerBitWidth() < 16 || !ends_at_one(loop, counter))
      continue;
    Value* start = counter.getIncomingValueForBlock(loop.getLoopPreheader());
    const auto greatest = greatest_power(start, evolution);
    const SCEV* first = evolution.getSCEV(start);
    const bool is_positive = evolution.isKnownPositive(first) ||
                             evolution.isLoopEntryGuardedByCond(&loop, CmpInst::ICMP_NE, first,
                                                                evolution.getZero(start->getType()));
    if (greatest && *greatest > 1 && *greatest <= greatest_start && is_positive)
      return HalvingLoop(loop, counter, *greatest);
  }
  return std::nullopt;
}

void HalvingLoop::fix_trip_count() const {
  BasicBlock* header = loop_->getHeader();
  BasicBlock* preheader = loop_->getLoopPreheader();
  BasicBlock* latch = loop_->getLoopLatch();
  BasicBlock* exit = loop_->getExitBlock();
  auto* branch = cast<BranchInst>(latch->getTerminator());
  Function& function = *header->getParent();
  Type* type = counter_->getType();
  auto* guard = BasicBlock::Create(function.getContext(), "step", &function, header);
  auto* after = BasicBlock::Create(function.getContext(), "step.done", &function, exit);

  IRBuilder<> b(guard);
  PHINode* step = b.CreatePHI(type, 2);
  PHINode* due = b.CreatePHI(type, 2, "due");
  b.CreateCondBr(b.CreateICmpEQ(due, step), header, after);
  b.SetInsertPoint(branch);
  Value* ends =
      branch->getSuccessor(0) == exit ? branch->getCondition() : b.CreateNot(branch->getCondition());
  Value* following = b.CreateSelect(ends, ConstantInt::get(type, 0), b.CreateLShr(step, 1));
  b.SetInsertPoint(after);
  PHINode* next_due = b.CreatePHI(type, 2);
  next_due->addIncoming(due, guard);
  next_due->addIncoming(following, latch);
  Value* next_step = b.CreateLShr(step, 1);
  b.CreateCondBr(b.CreateIsNull(next_step), exit, guard);
  step->addIncoming(ConstantInt::get(type, greatest_), preheader);
  step->addIncoming(next_step, after);
  due->addIncoming(counter_->getIncomingValueForBlock(preheader), preheader);
  due->addIncoming(next_due, after);
  // A copy within the body, which a skipped step leaves alone.
  counter_->replaceAllUsesWith(
      BinaryOperator::CreateAdd(step, ConstantInt::get(type, 0), "", header->getFirstNonPHIIt()));
  counter_->eraseFromParent();

  for (PHINode& phi : make_early_inc_range(header->phis())) DemotePHIToStack(&phi);
  preheader->getTerminator()->replaceSuccessorWith(header, guard);
  branch->eraseFromParent();
  BranchInst::Create(after, latch);
  exit->replacePhiUsesWith(latch, after);
  // Or every step's region would have the way round the outer loop to every other.
  b.SetInsertPoint(exit->getFirstNonPHIIt());
  b.CreateCall(declare_stop(*function.getParent(), yield_name));
  // Past the loop a value is now that of the last step that was due.
  SmallVector<Instruction*> results;
  const auto is_later = [&](const User* user) {
    return user != next_due && !loop_->contains(cast<Instruction>(user));
  };
  for (BasicBlock* block : loop_->blocks())
    for (Instruction& instruction : *block)
      if (any_of(instruction.users(), is_later)) results.push_back(&instruction);
  for (Instruction* result : results) DemoteRegToStack(*result);
}

}  // namespace kl::cpu
