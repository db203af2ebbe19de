#include "cpu-backend/compiler/passes/shield_rare_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/ir/subroutine.h"

using namespace llvm;

namespace kl::cpu {
namespace {

Function* wrapper_for(Function& callee, const Target& target) {
  const std::string name = (callee.getName() + ".shielded").str();
  if (Function* known = callee.getParent()->getFunction(name)) return known;
  Function* wrapper =
      Function::Create(callee.getFunctionType(), GlobalValue::InternalLinkage, name, callee.getParent());
  target.make_save_vectors(*wrapper);
  wrapper->setDoesNotThrow();
  IRBuilder<> b(BasicBlock::Create(callee.getContext(), "", wrapper));
  b.CreateRet(b.CreateCall(&callee, to_vector_of<Value*>(make_pointer_range(wrapper->args()))));
  return wrapper;
}

void shield_in(Function& function, const Target& target) {
  const DominatorTree dominators(function);
  for (BasicBlock& block : function) {
    for (Instruction& instruction : block) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (!call || isa<IntrinsicInst>(call) || called_subroutine(*call) || call->getType()->isVoidTy())
        continue;
      const DomTreeNode* node = dominators[&block];
      while (node && !is_cold(*node->getBlock())) node = node->getIDom();
      if (!node) continue;
      call->setCalledFunction(wrapper_for(*call->getCalledFunction(), target));
      call->setCallingConv(call->getCalledFunction()->getCallingConv());
    }
  }
}

}  // namespace

void shield_rare_calls(Entry& stage, const LaunchContext& context) {
  for (Function* function : with_subroutines(*stage.function)) shield_in(*function, context.target);
}

}  // namespace kl::cpu
