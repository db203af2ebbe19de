#include "cpu-backend/watch/code/atomic_order.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace kl::cpu::watch {
namespace {

bool signals(const Instruction& instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) && !isa<LoadInst, FenceInst>(instruction);
}

bool synchronises(const Instruction& instruction) {
  if (isa<FenceInst>(instruction)) return true;
  if (isa<AtomicCmpXchgInst>(instruction)) return !instruction.use_empty();
  if (const auto* modify = dyn_cast<AtomicRMWInst>(&instruction))
    return isStrongerThanMonotonic(modify->getOrdering()) ||
           (modify->getOperation() == AtomicRMWInst::Xchg && !modify->use_empty());
  const auto* load = dyn_cast<LoadInst>(&instruction);
  return load && isStrongerThanMonotonic(load->getOrdering());
}

bool only_leads_to_atomic(const Value& value, const Value* object) {
  const auto updates = [&](const Instruction& instruction) {
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) &&
           getUnderlyingObject(instruction.getOperand(0), 0) == object;
  };
  if (!value.hasOneUse()) return false;
  const User* user = value.user_back();
  if (const auto* branch = dyn_cast<BranchInst>(user))
    return any_of(successors(branch), [&](const BasicBlock* way) { return any_of(*way, updates); });
  return isa<CmpInst, CastInst, BinaryOperator>(user) && only_leads_to_atomic(*user, object);
}

}  // namespace

bool guards_atomic(const Instruction& access) {
  const auto* load = dyn_cast<LoadInst>(&access);
  return load && only_leads_to_atomic(*load, getUnderlyingObject(load->getPointerOperand(), 0));
}

bool observes_others(const Instruction& instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
}

AtomicOrder::AtomicOrder(Function& function) {
  const bool publishes = any_of(instructions(function), synchronises);
  df_iterator_default_set<const BasicBlock*> before;
  df_iterator_default_set<const BasicBlock*> after;
  const auto add = [](auto& set, auto first, auto last) {
    for (const Instruction& instruction : make_range(first, last)) set.insert(&instruction);
  };
  for (const Instruction& instruction : instructions(function)) {
    const BasicBlock* block = instruction.getParent();
    if (publishes && signals(instruction)) {
      add(released_, block->begin(), std::next(instruction.getIterator()));
      for (const BasicBlock* source : predecessors(block))
        for (const BasicBlock* earlier : inverse_depth_first_ext(source, before))
          add(released_, earlier->begin(), earlier->end());
    }
    if (observes_others(instruction)) {
      add(acquired_, instruction.getIterator(), block->end());
      for (const BasicBlock* target : successors(block))
        for (const BasicBlock* later : depth_first_ext(target, after))
          add(acquired_, later->begin(), later->end());
    }
  }
}

}  // namespace kl::cpu::watch
