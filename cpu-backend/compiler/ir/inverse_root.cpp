#include "cpu-backend/compiler/ir/inverse_root.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr const char* scalar_name = "kl.inverse_root";

Function* declare(Module& module, Type* type) {
  std::string name = scalar_name;
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    name += ".v" + std::to_string(vector->getNumElements());
  auto* function = cast<Function>(module.getOrInsertFunction(name, type, type).getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setSpeculatable();
  return function;
}

/// Tells LLVM's own vectorisers of the wider forms.
void offer_vector_forms(CallInst& call) {
  SmallVector<std::string> forms;
  for (const unsigned lanes : {4, 8, 16}) {
    const Function* wide = declare(*call.getModule(), FixedVectorType::get(call.getType(), lanes));
    forms.push_back(formatv("_ZGV_LLVM_N{0}v_{1}({2})", lanes, scalar_name, wide->getName()));
  }
  VFABI::setVectorVariantNames(&call, forms);
}

}  // namespace

Value* create_inverse_root(IRBuilderBase& b, Value* x) {
  CallInst* call = b.CreateCall(declare(*b.GetInsertBlock()->getModule(), x->getType()), x);
  if (!x->getType()->isVectorTy()) offer_vector_forms(*call);
  return call;
}

bool is_inverse_root(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call && call->getCalledOperand()->getName().starts_with(scalar_name);
}

}  // namespace kl::cpu
