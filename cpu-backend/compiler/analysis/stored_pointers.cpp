#include "cpu-backend/compiler/analysis/stored_pointers.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace kl::cpu {
namespace {

using namespace llvm;

/// Whether all that is ever written through `address` is pointers, as such.
bool gets_only_pointers(const Value& address) {
  return all_of(address.users(), [&](const User* user) {
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) return gets_only_pointers(*user);
    const auto* store = dyn_cast<StoreInst>(user);
    if (!store) return isa<LoadInst>(user);
    return store->getValueOperand() != &address && store->getValueOperand()->getType()->isPointerTy();
  });
}

}  // namespace

bool follows_stored_pointers(const Function& function, const KernelInfo& kernel) {
  const auto holds_known_pointers = [&](const Value* object) {
    if (const auto* argument = dyn_cast<Argument>(object))
      return kernel.args[argument->getArgNo()].kind == ArgKind::image;
    return isa<AllocaInst>(object) && gets_only_pointers(*object);
  };
  return any_of(instructions(function), [&](const Instruction& instruction) {
    if (isa<ExtractValueInst, ExtractElementInst, IntToPtrInst, AtomicRMWInst>(instruction))
      return instruction.getType()->isPointerTy();
    if (!isa<LoadInst>(instruction) || !instruction.getType()->isPointerTy()) return false;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(instruction.getOperand(0), objects, nullptr, 0);
    return !all_of(objects, holds_known_pointers);
  });
}

}  // namespace kl::cpu
