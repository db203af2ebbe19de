#include "cpu-backend/compiler/analysis/waiting.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include "cpu-backend/builtins/sub_group_call.h"
#include "cpu-backend/compiler/ir/access_hints.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// What goes into a private array cannot be followed, and may decide a branch.
bool is_private_store(const Instruction& instruction) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  if (!store) return false;
  const Value* object = getUnderlyingObject(store->getPointerOperand(), 0);
  const Function& function = *store->getFunction();
  return is_subroutine(function) ? is_own_memory(*object)
                                 : object == parameter(function, Param::private_memory);
}

}  // namespace

bool is_float_retry(const Loop& loop) {
  const auto is_collective = [](const Instruction& i) { return sub_group_operation(i).has_value(); };
  return loop.getNumBlocks() == 1 && none_of(*loop.getHeader(), is_collective) &&
         any_of(*loop.getHeader(), [&](const Instruction& instruction) {
           const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
           const auto* bits = exchange ? dyn_cast<BitCastInst>(exchange->getNewValOperand()) : nullptr;
           return bits && bits->getSrcTy()->isFloatingPointTy() && loop.contains(bits);
         });
}

bool may_wait_on_others(const Instruction& instruction, const LoopInfo& loops) {
  if (calls_waiting(instruction)) return true;
  const Loop* loop = loops.getLoopFor(instruction.getParent());
  if (!loop || !(instruction.isAtomic() || instruction.isVolatile()) || is_float_retry(*loop) ||
      retry_hint.is_on(instruction))
    return false;
  SmallSetVector<const Instruction*, 8> dependants;
  dependants.insert(&instruction);
  for (unsigned i = 0; i < dependants.size(); ++i) {
    const Loop* home = loops.getLoopFor(dependants[i]->getParent());
    if (!home || isa<GetElementPtrInst>(dependants[i]) || is_float_retry(*home)) continue;
    if (isa<BranchInst>(dependants[i]) || is_private_store(*dependants[i]) ||
        called_subroutine(*dependants[i]))
      return true;
    for (const User* user : dependants[i]->users()) dependants.insert(cast<Instruction>(user));
  }
  return false;
}

}  // namespace kl::cpu
