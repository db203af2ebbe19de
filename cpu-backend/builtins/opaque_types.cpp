#include "cpu-backend/builtins/opaque_types.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace kl::cpu {
namespace {

using namespace llvm;

// The language keeps these types out of structs.
struct PlainTypes : ValueMapTypeRemapper {
  Type* remapType(Type* type) override {
    constexpr unsigned global_space = 1;
    if (const auto* opaque = dyn_cast<TargetExtType>(type)) {
      if (opaque->getName() == "spirv.Image") return PointerType::get(type->getContext(), global_space);
      return Type::getInt64Ty(type->getContext());
    }
    if (const auto* array = dyn_cast<ArrayType>(type))
      return ArrayType::get(remapType(array->getElementType()), array->getNumElements());
    if (const auto* function = dyn_cast<FunctionType>(type)) {
      SmallVector<Type*> parameters;
      for (Type* parameter : function->params()) parameters.push_back(remapType(parameter));
      return FunctionType::get(remapType(function->getReturnType()), parameters, function->isVarArg());
    }
    return type;
  }
};

/// Moves a function's body, already remapped, into a function of the new type.
void retype(Function& old, FunctionType* type) {
  Function* made = Function::Create(type, old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), made);
  made->copyAttributesFrom(&old);
  made->copyMetadata(&old, 0);
  made->takeName(&old);
  made->splice(made->begin(), &old);
  for (auto [from, to] : zip(old.args(), made->args())) {
    to.takeName(&from);
    from.replaceAllUsesWith(&to);
  }
  old.replaceAllUsesWith(made);
  old.eraseFromParent();
}

void fold_sampler_literals(Module& module) {
  Function* translate = module.getFunction("__translate_sampler_initializer");
  if (!translate) return;
  for (User* user : make_early_inc_range(translate->users())) {
    auto* call = cast<CallInst>(user);
    call->replaceAllUsesWith(IRBuilder<>(call).CreateZExt(call->getArgOperand(0), call->getType()));
    call->eraseFromParent();
  }
  translate->eraseFromParent();
}

}  // namespace

void replace_opaque_types(Module& module) {
  PlainTypes types;
  for (Function& function : make_early_inc_range(module)) {
    ValueToValueMapTy unchanged;
    RemapFunction(function, unchanged, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &types);
    auto* type = cast<FunctionType>(types.remapType(function.getFunctionType()));
    if (type != function.getFunctionType()) retype(function, type);
  }
  fold_sampler_literals(module);
}

}  // namespace kl::cpu
