#include "cpu-backend/builtins/linking/printf_lowering.h"

#include <llvm/IR/IRBuilder.h>

#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;

void lower(CallInst& call) {
  constexpr unsigned constant_space = 2;
  IRBuilder<> ir(&call);
  std::string kinds;
  SmallVector<Value*> values;
  for (Value* argument : drop_begin(call.args())) {
    for (unsigned lane = 0; lane < lane_count(argument->getType()); ++lane) {
      Value* value = argument->getType()->isVectorTy() ? ir.CreateExtractElement(argument, lane) : argument;
      const Type* type = value->getType();
      kinds += type->isFloatingPointTy() ? 'f' : type->isIntegerTy() ? 'i' : 'p';
      if (type->isFloatingPointTy()) value = ir.CreateFPExt(value, ir.getDoubleTy());
      if (type->isIntegerTy()) value = ir.CreateSExt(value, ir.getInt64Ty());
      values.push_back(ir.CreateBitOrPointerCast(value, ir.getInt64Ty()));
    }
  }

  BasicBlock& entry = call.getFunction()->getEntryBlock();
  Value* words =
      IRBuilder<>(&entry, entry.begin()).CreateAlloca(ArrayType::get(ir.getInt64Ty(), values.size() + 1));
  for (const auto [index, value] : enumerate(values))
    ir.CreateStore(value, ir.CreateConstInBoundsGEP1_64(ir.getInt64Ty(), words, index));

  Type* text = ir.getPtrTy(constant_space);
  FunctionCallee host =
      call.getModule()->getOrInsertFunction("__kl_host_printf", ir.getInt32Ty(), text, text, ir.getPtrTy());
  cast<Function>(host.getCallee())->setDoesNotThrow();
  call.replaceAllUsesWith(
      ir.CreateCall(host, {call.getArgOperand(0), ir.CreateGlobalString(kinds, "", constant_space), words}));
  call.eraseFromParent();
}

}  // namespace

void lower_printf(Module& module) {
  Function* printf = module.getFunction("printf");
  if (!printf || !printf->isDeclaration()) return;
  for (User* user : make_early_inc_range(printf->users())) lower(*cast<CallInst>(user));
  printf->eraseFromParent();
}

}  // namespace kl::cpu
