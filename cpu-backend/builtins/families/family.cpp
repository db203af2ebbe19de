#include "cpu-backend/builtins/families/family.h"

#include <stdexcept>

namespace kl::cpu {

using namespace llvm;

Value* Overload::call(Function* callee, ArrayRef<Value*> args) const {
  CallInst* made = ir.CreateCall(callee, args);
  made->setCallingConv(callee->getCallingConv());
  return made;
}

Value* Overload::call(StringRef symbol, Type* result, ArrayRef<Value*> args) const {
  Function* callee = library.declare(symbol);
  if (!callee) callee = function.getParent()->getFunction(symbol);
  if (!callee) {
    SmallVector<Type*> parameters;
    for (const Value* value : args) parameters.push_back(value->getType());
    callee = Function::Create(FunctionType::get(result, parameters, false), Function::ExternalLinkage, symbol,
                              function.getParent());
    callee->setCallingConv(CallingConv::SPIR_FUNC);
    callee->setDoesNotThrow();
    callee->setConvergent();
    if (!result->isVoidTy()) {
      callee->setDoesNotAccessMemory();
      callee->setWillReturn();
    }
  }
  return call(callee, args);
}

Value* Overload::branch(Value* condition, function_ref<Value*()> yes, function_ref<Value*()> no) const {
  const auto block = [&] { return BasicBlock::Create(ir.getContext(), "", &function); };
  BasicBlock *taken = block(), *other = block(), *joined = block();
  ir.CreateCondBr(condition, taken, other);
  const auto write = [&](BasicBlock* side, function_ref<Value*()> body) {
    ir.SetInsertPoint(side);
    Value* value = body();
    return std::pair(value, ir.CreateBr(joined)->getParent());
  };
  const std::array sides{write(taken, yes), write(other, no)};
  ir.SetInsertPoint(joined);
  if (!sides[0].first) return nullptr;
  PHINode* result = ir.CreatePHI(sides[0].first->getType(), 2);
  for (const auto& [value, from] : sides) result->addIncoming(value, from);
  return result;
}

void Overload::unsupported() const {
  throw std::runtime_error("the driver has no built-in function '" + name.str() +
                           "' for these argument types");
}

unsigned lane_count(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

}  // namespace kl::cpu
