#include "cpu-backend/compiler/passes/privatise_local.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/passes/generic_pointers.h"

using namespace llvm;

namespace kl::cpu {
namespace {

void replace_with_array(Function& item, Value& memory, Type* type, Align alignment) {
  IRBuilder<> b(&item.front().front());
  AllocaInst* array = b.CreateAlloca(type, nullptr, memory.getName());
  array->setAlignment(std::max(alignment, array->getAlign()));
  memory.replaceAllUsesWith(b.CreateAddrSpaceCast(array, memory.getType()));
}

}  // namespace

bool privatise_local_memory(Function& item, const LaunchContext& context) {
  Module& module = *item.getParent();
  // The kernel asks which kind of memory a pointer leads to.
  if (module.getFunction(scratch_bound_name)) return false;
  drop_local_atomicity(item);
  for (const auto [index, arg] : enumerate(context.kernel.args)) {
    Argument& argument = *parameter(item, Param::first_argument, index);
    if (arg.kind != ArgKind::local || argument.use_empty()) continue;
    const auto& bytes = context.facts.args[index].value;
    if (!bytes) return false;
    replace_with_array(item, argument, ArrayType::get(Type::getInt8Ty(item.getContext()), *bytes),
                       argument.getParamAlign().valueOrOne());
  }
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (!is_local_pointer(&variable)) continue;
    variable.removeDeadConstantUsers();
    convertUsersOfConstantsToInstructions({&variable});
    const auto is_here = [&](const User* user) {
      return isa<Instruction>(user) && cast<Instruction>(user)->getFunction() == &item;
    };
    if (!all_of(variable.users(), is_here)) return false;
    replace_with_array(item, variable, variable.getValueType(), variable.getAlign().valueOrOne());
    variable.eraseFromParent();
  }
  context.optimiser.run(item, "infer-local,adce");
  return none_of(instructions(item),
                 [](const Instruction& i) { return any_of(i.operands(), is_local_pointer); });
}

void drop_local_atomicity(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const Value* address = instruction.isAtomic() ? accessed_address(instruction) : nullptr;
    if (!address ||
        (address->getType()->getPointerAddressSpace() != static_cast<unsigned>(AddressSpace::local) &&
         getAtomicSyncScopeID(&instruction) != SyncScope::SingleThread))
      continue;
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
      lowerAtomicRMWInst(update);
    else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
      lowerAtomicCmpXchgInst(exchange);
    else if (auto* store = dyn_cast<StoreInst>(&instruction))
      store->setAtomic(AtomicOrdering::NotAtomic);
  }
}

}  // namespace kl::cpu
