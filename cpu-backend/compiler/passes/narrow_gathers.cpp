#include "cpu-backend/compiler/passes/narrow_gathers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "cpu-backend/compiler/ir/subroutine.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

void respell(Use& pointers) {
  SmallVector<GetElementPtrInst*, 2> shared_steps;
  auto* step = dyn_cast<GetElementPtrInst>(pointers.get());
  for (; step && step->getNumIndices() == 1 && !step->getOperand(1)->getType()->isVectorTy();
       step = dyn_cast<GetElementPtrInst>(step->getPointerOperand()))
    shared_steps.push_back(step);
  if (!step || step->getNumIndices() != 1 || step->getPointerOperandType()->isVectorTy()) return;

  IRBuilder<> b(cast<Instruction>(pointers.getUser()));
  Value* base = step->getPointerOperand();
  for (const GetElementPtrInst* shared : shared_steps)
    base = b.CreateGEP(shared->getSourceElementType(), base, shared->getOperand(1));
  Value* indices = step->getOperand(1);
  if (Value* words = nullptr; match(indices, m_SExtLike(m_Value(words))))
    indices = b.CreateSExt(words, indices->getType());
  pointers = b.CreateGEP(step->getSourceElementType(), base, indices);
}

}  // namespace

void narrow_gather_indices(Entry& stage, const LaunchContext&) {
  for (Function* function : with_subroutines(*stage.function)) {
    for (Instruction& access : instructions(function)) {
      if (match(&access, m_Intrinsic<Intrinsic::masked_gather>())) respell(access.getOperandUse(0));
      if (match(&access, m_Intrinsic<Intrinsic::masked_scatter>())) respell(access.getOperandUse(1));
    }
  }
}

}  // namespace kl::cpu
