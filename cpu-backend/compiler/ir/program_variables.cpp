#include "cpu-backend/compiler/ir/program_variables.h"

#include <llvm/IR/Constants.h>
#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu {
namespace {

using namespace llvm;

/// This also drops LLVM's own lists, such as that of the constructors, which the driver runs as kernels.
SmallVector<GlobalVariable*> shared_variables(Module& module) {
  SmallVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.hasAppendingLinkage())
      variable.eraseFromParent();
    else if (variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::global) &&
             variable.hasInitializer())
      variables.push_back(&variable);
  }
  return variables;
}

}  // namespace

void refer_to_variables(Module& module) {
  for (const auto [number, variable] : enumerate(shared_variables(module))) {
    variable->setName(variable_prefix + Twine(number));
    variable->setComdat(nullptr);
    variable->setVisibility(GlobalValue::DefaultVisibility);
    // A constant's value stays known, and only its address is another file's.
    if (!variable->isConstant()) variable->setInitializer(nullptr);
    variable->setLinkage(variable->isConstant() ? GlobalValue::AvailableExternallyLinkage
                                                : GlobalValue::ExternalLinkage);
    variable->setDSOLocal(false);
  }
}

void keep_only_variables(Module& module) {
  const SmallVector<GlobalVariable*> variables = shared_variables(module);
  for (Function& function : module) function.dropAllReferences();
  for (Function& function : make_early_inc_range(module)) {
    function.replaceAllUsesWith(Constant::getNullValue(function.getType()));
    function.eraseFromParent();
  }
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    variable.removeDeadConstantUsers();
    variable.setComdat(nullptr);
    if (variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::local) && variable.use_empty())
      variable.eraseFromParent();
    else if (variable.hasInitializer())
      variable.setLinkage(GlobalValue::InternalLinkage);
  }
  auto* type = ArrayType::get(
      PointerType::get(module.getContext(), static_cast<unsigned>(AddressSpace::global)), variables.size());
  auto* table = cast<GlobalVariable>(module.getOrInsertGlobal(variable_table_name, type));
  table->setInitializer(ConstantArray::get(type, SmallVector<Constant*>(variables.begin(), variables.end())));
}

}  // namespace kl::cpu
