#include "cpu-backend/compiler/passes/tune_scalar_code.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "cpu-backend/compiler/passes/flatten_branches.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// The selects on which the variables of the function's loops depend.
SmallVector<SelectInst*> carried_selects(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallSetVector<Instruction*, 32> carried;
  for (const Loop* loop : loops.getLoopsInPreorder())
    for (PHINode& variable : loop->getHeader()->phis()) carried.insert(&variable);
  SmallVector<SelectInst*> selects;
  for (unsigned next = 0; next < carried.size(); ++next) {
    auto* select = dyn_cast<SelectInst>(carried[next]);
    if (select && !select->getCondition()->getType()->isVectorTy() && !select->getType()->isIntegerTy(1))
      selects.push_back(select);
    for (Value* operand : carried[next]->operands())
      if (auto* source = dyn_cast<Instruction>(operand); source && loops.getLoopFor(source->getParent()))
        carried.insert(source);
  }
  return selects;
}

/// A select makes each iteration wait for its condition, where a branch that is predicted does not. The code
/// generator branches round any select that leans one way; the way only decides the layout.
void turn_into_branch(SelectInst& select) {
  MDBuilder weights(select.getContext());
  select.setMetadata(LLVMContext::MD_prof, isa<Constant>(select.getTrueValue())
                                               ? weights.createUnlikelyBranchWeights()
                                               : weights.createLikelyBranchWeights());
}

/// A short scalar loop that straddles two cache lines can take a sixth longer.
void align_inner_loops(Function& function) {
  constexpr unsigned cache_line = 64;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder())
    if (loop->getNumBlocks() == 1) addStringMetadataToLoop(loop, "llvm.loop.align", cache_line);
}

}  // namespace

void tune_scalar_code(Regions& stage, const LaunchContext& context) {
  const bool may_contest = context.options.vector_width == 0;
  for (const Region& region : stage.list) {
    Function& function = *region.function;
    // Where the cases follow a pattern, processors predict a tree of tests much better than one jump.
    if (context.tactic.mode != Tactic::Mode::tabled) function.addFnAttr("no-jump-tables", "true");
    if (region.lanes.width > 1) continue;
    if (region.strands == 1 && region.bounds.empty()) {
      stage.doubts.flattened |= may_contest && has_short_arms(function);
      if (context.tactic.mode == Tactic::Mode::flattened) flatten_branches(function, context.optimiser);
    }
    align_inner_loops(function);
    stage.doubts.tabled |= may_contest && any_of(instructions(function), IsaPred<SwitchInst>);
    if (region.strands > 1) continue;
    for (SelectInst* select : carried_selects(function)) {
      stage.doubts.predicted = may_contest;
      if (context.tactic.mode == Tactic::Mode::predicted) turn_into_branch(*select);
    }
  }
}

}  // namespace kl::cpu
