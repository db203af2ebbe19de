#include "cpu-backend/compiler/passes/spare_atomics.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "cpu-backend/compiler/analysis/waiting.h"

using namespace llvm;

namespace kl::cpu {
namespace {

bool is_often_idle(const AtomicRMWInst& update) {
  using enum AtomicRMWInst::BinOp;
  return is_contained({Min, Max, UMin, UMax, And, Or}, update.getOperation()) &&
         update.getOrdering() == AtomicOrdering::Monotonic &&
         update.getSyncScopeID() != SyncScope::SingleThread &&
         update.getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::global);
}

void read_first(AtomicRMWInst& update) {
  IRBuilder<> b(&update);
  LoadInst* load = b.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign());
  load->setAAMetadata(update.getAAMetadata());
  Value* seen = b.CreateFreeze(load);
  Value* changes =
      b.CreateICmpNE(buildAtomicRMWValue(update.getOperation(), b, seen, update.getValOperand()), seen);
  BasicBlock* before = update.getParent();
  Instruction* then = SplitBlockAndInsertIfThen(changes, &update, false);
  if (!update.use_empty()) {
    PHINode* old = IRBuilder<>(&update).CreatePHI(update.getType(), 2);
    update.replaceAllUsesWith(old);
    old->addIncoming(seen, before);
    old->addIncoming(&update, then->getParent());
  }
  update.moveBefore(then->getIterator());
}

}  // namespace

void spare_idle_atomics(TiledItem& stage, const LaunchContext&) {
  SmallVector<AtomicRMWInst*> updates;
  for (Instruction& instruction : instructions(stage.function))
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction); update && is_often_idle(*update))
      updates.push_back(update);
  if (updates.empty()) return;
  {
    // Programs also use these to read what another work-item writes meanwhile, as `atomic_or(p, 0)` does.
    const DominatorTree dominators(*stage.function);
    const LoopInfo loops(dominators);
    erase_if(updates, [&](const AtomicRMWInst* update) {
      return !update->use_empty() &&
             (isa<Constant>(update->getValOperand()) || may_wait_on_others(*update, loops));
    });
  }
  for (AtomicRMWInst* update : updates) read_first(*update);
}

}  // namespace kl::cpu
