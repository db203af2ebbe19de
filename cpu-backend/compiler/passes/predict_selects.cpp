#include "cpu-backend/compiler/passes/predict_selects.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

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

}  // namespace

void predict_selects(Regions& stage, const LaunchContext& context) {
  MDBuilder weights(context.llvm_context);
  for (const Region& region : stage.list) {
    // A tree of tests is predicted better than one jump, where the cases follow a pattern.
    if (context.tactic.mode == Tactic::Mode::predicted) region.function->addFnAttr("no-jump-tables", "true");
    if (region.lanes.width > 1) continue;
    if (any_of(instructions(region.function), IsaPred<SwitchInst>))
      stage.doubts.predicted = context.options.vector_width == 0;
    for (SelectInst* select : carried_selects(*region.function)) {
      stage.doubts.predicted = context.options.vector_width == 0;
      // The code generator branches round any select that leans one way. The way only decides the layout.
      if (context.tactic.mode == Tactic::Mode::predicted)
        select->setMetadata(LLVMContext::MD_prof, isa<Constant>(select->getTrueValue())
                                                      ? weights.createUnlikelyBranchWeights()
                                                      : weights.createLikelyBranchWeights());
    }
  }
}

}  // namespace kl::cpu
