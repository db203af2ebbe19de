#include "cpu-backend/compiler/passes/index_pointers.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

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

/// Selects and phis that choose among addresses in one array, and the steps between them.
class Choices {
public:
  explicit Choices(Instruction& choice) {
    members_.insert(&choice);
    for (unsigned next = 0; next < members_.size();)
      for (Value* operand : members_[next++]->operands())
        if (operand->getType()->isPointerTy() && !isa<UndefValue>(operand)) add(start_of(operand));
  }

  bool are_in_one_array() const {
    return arrays_.size() == 1 && isa<Argument, GlobalVariable, AllocaInst>(arrays_.front());
  }
  ArrayRef<Instruction*> members() const { return members_.getArrayRef(); }

  /// Memory must be small.
  void choose_offsets() {
    IRBuilder<> b(arrays_.front()->getContext());
    Type* type = stays_in_bounds_ ? b.getInt32Ty() : b.getInt64Ty();
    Value* unknown = PoisonValue::get(type);
    SmallVector<std::pair<Instruction*, Instruction*>> choices;
    for (Instruction* member : members_) {
      Instruction* choice = nullptr;
      if (isa<PHINode>(member))
        choice = PHINode::Create(type, member->getNumOperands(), "offset", member->getIterator());
      else
        choice = SelectInst::Create(member->getOperand(0), unknown, unknown, "offset", member->getIterator());
      b.SetInsertPoint(*choice->getInsertionPointAfterDef());
      member->replaceAllUsesWith(
          b.CreatePtrAdd(arrays_.front(), b.CreateSExt(choice, b.getInt64Ty()), "",
                         stays_in_bounds_ ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none()));
      choices.emplace_back(member, choice);
    }
    const auto offset_of = [&](Value* address, Instruction* place) {
      b.SetInsertPoint(place);
      return isa<UndefValue>(address) ? unknown : b.CreateTrunc(offset_from_base(b, address), type);
    };
    for (const auto& [member, choice] : choices) {
      if (auto* phi = dyn_cast<PHINode>(choice)) {
        for (const auto [address, block] : zip(member->operands(), cast<PHINode>(member)->blocks()))
          phi->addIncoming(phi->getBasicBlockIndex(block) >= 0 ? phi->getIncomingValueForBlock(block)
                                                               : offset_of(address, block->getTerminator()),
                           block);
      } else {
        for (const unsigned way : {1, 2}) choice->setOperand(way, offset_of(member->getOperand(way), choice));
      }
    }
  }

private:
  Value* start_of(Value* address) {
    while (auto* step = dyn_cast<GetElementPtrInst>(address)) {
      stays_in_bounds_ &= step->isInBounds();
      address = step->getPointerOperand();
    }
    return address;
  }

  void add(Value* start) {
    if (isa<PHINode, SelectInst>(start))
      members_.insert(cast<Instruction>(start));
    else
      arrays_.insert(start);
  }

  SmallSetVector<Instruction*, 4> members_;
  SmallSetVector<Value*, 2> arrays_;
  bool stays_in_bounds_ = true;
};

}  // namespace

void index_chosen_pointers(WorkItem& stage, const LaunchContext& context) {
  Function& item = *stage.function;
  if (stage.runs_singly || !context.facts.small_memory || is_huge(item)) return;
  SmallVector<Instruction*> candidates;
  for (Instruction& instruction : instructions(item))
    if (isa<PHINode, SelectInst>(instruction) && instruction.getType()->isPointerTy())
      candidates.push_back(&instruction);
  SmallSetVector<Instruction*, 16> replaced;
  for (Instruction* candidate : candidates) {
    if (replaced.contains(candidate)) continue;
    Choices choices(*candidate);
    if (!choices.are_in_one_array()) continue;
    choices.choose_offsets();
    replaced.insert_range(choices.members());
  }
  if (!replaced.empty()) context.optimiser.run(item, "adce,combine");
}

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
