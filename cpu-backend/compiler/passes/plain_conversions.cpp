#include "cpu-backend/compiler/passes/plain_conversions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/ir/subroutine.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {

void use_plain_conversions(Entry& stage, const LaunchContext& context) {
  constexpr double beyond_ints = 0x1p31;
  SmallVector<WeakTrackingVH> replaced;
  for (Function* function : with_subroutines(*stage.function)) {
    for (Instruction& choice : instructions(function)) {
      Value* x = nullptr;
      if (!choice.getType()->isIntOrIntVectorTy(32) ||
          !match(&choice,
                 m_Select(m_SpecificFCmp(CmpInst::FCMP_OLT, m_FAbs(m_Value(x)), m_SpecificFP(beyond_ints)),
                          m_FPToSI(m_Deferred(x)), m_SignMask())) ||
          !x->getType()->getScalarType()->isFloatTy())
        continue;
      IRBuilder<> b(&choice);
      choice.replaceAllUsesWith(context.target.truncate_to_int(b, x));
      replaced.emplace_back(&choice);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

}  // namespace kl::cpu
