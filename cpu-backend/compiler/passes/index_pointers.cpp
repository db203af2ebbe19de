#include "cpu-backend/compiler/passes/index_pointers.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/ir/subroutine.h"

using namespace llvm;

namespace kl::cpu {
namespace {

void index_pointer(PHINode& pointer, BasicBlock& preheader, BasicBlock& latch) {
  Value* next = pointer.getIncomingValueForBlock(&latch);
  Value* base = next;
  bool stays_in_bounds = true;
  while (auto* step = dyn_cast<GetElementPtrInst>(base)) {
    stays_in_bounds &= step->isInBounds();
    base = step->getPointerOperand();
  }
  if (base != &pointer) return;

  IRBuilder<> b(&pointer);
  PHINode* offset = b.CreatePHI(b.getInt64Ty(), 2, pointer.getName() + ".offset");
  offset->addIncoming(b.getInt64(0), &preheader);
  b.SetInsertPoint(latch.getTerminator());
  offset->addIncoming(b.CreateAdd(offset, offset_from_base(b, next)), &latch);
  b.SetInsertPoint(pointer.getParent()->getFirstNonPHIIt());
  pointer.replaceAllUsesWith(
      b.CreatePtrAdd(pointer.getIncomingValueForBlock(&preheader), offset, "",
                     stays_in_bounds ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none()));
  pointer.eraseFromParent();
}

}  // namespace

void index_stepped_pointers(WorkItem& stage, const LaunchContext&) {
  for (Function* function : with_subroutines(*stage.function)) {
    const DominatorTree dominators(*function);
    const LoopInfo loops(dominators);
    for (const Loop* loop : loops.getLoopsInPreorder()) {
      if (!loop->isLoopSimplifyForm()) continue;
      for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis()))
        if (phi.getType()->isPointerTy())
          index_pointer(phi, *loop->getLoopPreheader(), *loop->getLoopLatch());
    }
  }
}

}  // namespace kl::cpu
