#include "cpu-backend/compiler/ir/run_time_check.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace kl::cpu {

void emit_check(IRBuilderBase& b, Value* broken, const Twine& claim) {
  std::string message = "this does not hold: " + claim.str();
  if (const DILocation* at = b.getCurrentDebugLocation().get(); at && at->getLine())
    message = (at->getFilename() + ":" + Twine(at->getLine()) + ": " + message).str();
  broken = b.CreateFreeze(broken);
  if (broken->getType()->isVectorTy()) broken = b.CreateOrReduce(broken);

  Module& module = *b.GetInsertBlock()->getModule();
  FunctionCallee check =
      module.getOrInsertFunction(check_function_name, b.getVoidTy(), b.getInt32Ty(), b.getPtrTy());
  CallInst* call = b.CreateCall(check, {b.CreateZExt(broken, b.getInt32Ty()), b.CreateGlobalString(message)});
  call->setOnlyAccessesInaccessibleMemOrArgMem();
  call->setDoesNotThrow();
}

bool is_comparable(const Type& type) {
  return type.isIntOrPtrTy() || type.isFloatingPointTy();
}

Value* emit_difference(IRBuilderBase& b, Value* x, Value* y) {
  Type* type = x->getType();
  if (type->isFPOrFPVectorTy()) type = type->getWithNewType(b.getIntNTy(type->getScalarSizeInBits()));
  return b.CreateICmpNE(b.CreateBitCast(x, type), b.CreateBitCast(y, type));
}

SmallPtrSet<const Value*, 16> find_undefined_values(const Function& function) {
  SetVector<const Value*> found;
  for (const Instruction& instruction : instructions(function))
    if (!isa<InsertElementInst>(instruction) && any_of(instruction.operands(), IsaPred<UndefValue>))
      found.insert(&instruction);
  for (unsigned i = 0; i < found.size(); ++i) {
    for (const User* user : found[i]->users()) {
      // An address that is accessed is defined.
      if (!isa<LoadInst>(user)) found.insert(user);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace kl::cpu
