#include "cpu-backend/compiler/analysis/stored_pointers.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "cpu-backend/compiler/ir/subroutine.h"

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

class PointerSources {
public:
  explicit PointerSources(const KernelInfo& kernel) : kernel_(kernel) {}

  bool makes_unknown_pointer(const Instruction& instruction) {
    if (!instruction.getType()->isPointerTy()) return false;
    if (isa<LoadInst>(instruction)) return !holds_known_pointers(instruction.getOperand(0));
    return isa<ExtractValueInst, ExtractElementInst, IntToPtrInst, AtomicRMWInst>(instruction);
  }

private:
  bool holds_known_pointers(const Value* address) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(address, objects, nullptr, 0);
    return all_of(objects, [&](const Value* object) {
      const auto* parameter = dyn_cast<Argument>(object);
      if (!parameter) return isa<AllocaInst>(object) && gets_only_pointers(*object);
      if (!is_subroutine(*parameter->getParent()))
        return kernel_.args[parameter->getArgNo()].kind == ArgKind::image;
      return !asked_.insert(parameter).second ||
             all_of(parameter->getParent()->users(), [&](const User* call) {
               return holds_known_pointers(call->getOperand(parameter->getArgNo()));
             });
    });
  }

  const KernelInfo& kernel_;
  SmallPtrSet<const Argument*, 8> asked_;  ///< and found harmless, or the search would have ended
};

}  // namespace

bool follows_stored_pointers(Function& function, const KernelInfo& kernel) {
  PointerSources sources(kernel);
  return any_of(with_subroutines(function), [&](const Function* reached) {
    return any_of(instructions(reached),
                  [&](const Instruction& i) { return sources.makes_unknown_pointer(i); });
  });
}

}  // namespace kl::cpu
