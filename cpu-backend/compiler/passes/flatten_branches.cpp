#include "cpu-backend/compiler/passes/flatten_branches.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

using Forks = SmallSetVector<BasicBlock*, 16>;

/// In instructions.
constexpr unsigned short_arm = 10;

bool is_plain_access(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile() &&
         getLoadStoreAlignment(&instruction) <= PreparedLaunch::scratch_alignment &&
         accessed_bytes(instruction) <= PreparedLaunch::scratch_alignment;
}

/// What it would cost to run `arm` for all who come to `fork`, if that can be done.
std::optional<unsigned> cost_of_arm(const BasicBlock& arm, const BasicBlock& fork) {
  constexpr unsigned guarded_access = 3;
  constexpr unsigned division = 8;
  if (arm.getSinglePredecessor() != &fork || &arm == &fork || !isa<BranchInst>(arm.getTerminator()))
    return std::nullopt;
  unsigned cost = 0;
  for (const Instruction& instruction : arm) {
    if (instruction.isTerminator() || isa<PHINode, GetElementPtrInst, CastInst>(instruction)) continue;
    if (is_plain_access(instruction))
      cost += guarded_access;
    else if (isSafeToSpeculativelyExecute(&instruction) && !instruction.mayReadFromMemory())
      cost += instruction.getOpcode() == Instruction::FDiv ? division : 1;
    else
      return std::nullopt;
  }
  return cost;
}

/// The way of the branch at the end of `fork` whose arm is short, and leads where the other way does.
std::optional<unsigned> find_short_arm(const BasicBlock& fork) {
  const auto is_short = [&](const BasicBlock* arm) {
    return cost_of_arm(*arm, fork).value_or(UINT_MAX) <= short_arm;
  };
  const auto* branch = dyn_cast<BranchInst>(fork.getTerminator());
  for (unsigned way = 0; branch && branch->isConditional() && way < 2; ++way) {
    const BasicBlock* arm = branch->getSuccessor(way);
    const BasicBlock* other = branch->getSuccessor(1 - way);
    const bool is_diamond =
        arm->getSingleSuccessor() && arm->getSingleSuccessor() == other->getSingleSuccessor();
    if (is_short(arm) && (count(successors(arm), other) == 1 || (is_diamond && is_short(other)))) return way;
  }
  return std::nullopt;
}

/// Leaves `branch` a jump, or a branch to what followed the arm.
void absorb(BranchInst& branch, unsigned way) {
  BasicBlock* fork = branch.getParent();
  BasicBlock* arm = branch.getSuccessor(way);
  BasicBlock* other = branch.getSuccessor(1 - way);
  IRBuilder<> b(&branch);
  Value* is_due = way == 0 ? branch.getCondition() : b.CreateNot(branch.getCondition());
  FoldSingleEntryPHINodes(arm);
  for (Instruction& instruction : make_early_inc_range(drop_end(*arm))) {
    if (Value* address = accessed_address(instruction)) {
      Value* margin = b.CreatePointerCast(parameter(*fork->getParent(), Param::scratch), address->getType());
      instruction.setOperand(isa<StoreInst>(instruction), b.CreateSelect(is_due, address, margin));
    }
    instruction.dropUBImplyingAttrsAndMetadata();
    instruction.moveBefore(branch.getIterator());
  }

  const auto& onward = cast<BranchInst>(*arm->getTerminator());
  if (is_contained(successors(arm), other))
    for (PHINode& phi : other->phis())
      phi.setIncomingValueForBlock(fork, b.CreateSelect(is_due, phi.removeIncomingValue(arm, false),
                                                        phi.getIncomingValueForBlock(fork)));
  const unsigned apart = onward.isConditional() && onward.getSuccessor(0) == other;
  BasicBlock* target = onward.getSuccessor(apart);
  if (target == other) {
    b.CreateBr(other);
  } else {
    if (onward.isConditional())
      is_due =
          b.CreateLogicalAnd(is_due, apart == 0 ? onward.getCondition() : b.CreateNot(onward.getCondition()));
    target->replacePhiUsesWith(arm, fork);
    b.CreateCondBr(is_due, target, other);
  }
  branch.eraseFromParent();
  arm->eraseFromParent();
}

/// The blocks whose branches may go either way from one iteration to the next.
Forks find_forks(Function& region) {
  const DominatorTree dominators(region);
  const LoopInfo loops(dominators);
  Forks forks;
  for (BasicBlock& block : region) {
    const Instruction& branch = *block.getTerminator();
    const Loop* loop = loops.getLoopFor(&block);
    if (loop && branch.getNumSuccessors() == 2 && !hasBranchWeightMD(branch) &&
        !loop->isLoopInvariant(branch.getOperand(0)))
      forks.insert(&block);
  }
  return forks;
}

/// Says whether anything changed, which may have made further arms short.
bool absorb_short_arms(Forks& forks) {
  bool changed = false;
  for (BasicBlock* fork : to_vector(reverse(forks))) {
    if (!forks.contains(fork)) continue;
    while (const auto way = find_short_arm(*fork)) {
      auto& branch = cast<BranchInst>(*fork->getTerminator());
      forks.remove(branch.getSuccessor(*way));
      absorb(branch, *way);
      changed = true;
    }
    BasicBlock* join = fork->getSingleSuccessor();
    if (join && !(MergeBlockIntoPredecessor(join) && forks.remove(join))) forks.remove(fork);
  }
  return changed;
}

}  // namespace

bool has_short_arms(Function& region) {
  return !is_huge(region) &&
         any_of(find_forks(region), [](const BasicBlock* fork) { return find_short_arm(*fork); });
}

void flatten_branches(Function& region, Optimiser& optimiser) {
  if (is_huge(region)) return;
  // In lanes, the copies that these make would lengthen every path.
  optimiser.run(region,
                "jump-threading,correlated-propagation,gvn,combine,jump-threading,simplifycfg,dse,adce");
  Forks forks = find_forks(region);
  while (absorb_short_arms(forks)) {
  }
  optimiser.run(region, "early-cse,combine");
  // Or the code generator would make branches of them again.
  for (Instruction& select : instructions(region))
    if (isa<SelectInst>(select))
      select.setMetadata(LLVMContext::MD_unpredictable, MDNode::get(region.getContext(), {}));
}

}  // namespace kl::cpu
