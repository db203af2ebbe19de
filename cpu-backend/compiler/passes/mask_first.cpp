#include "cpu-backend/compiler/passes/mask_first.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {

void mask_before_shifting(Function& function) {
  for (Instruction& result : make_early_inc_range(instructions(function))) {
    Value* source = nullptr;
    const APInt* shift = nullptr;
    const APInt* mask = nullptr;
    if (!match(&result, m_And(m_OneUse(m_LShr(m_Value(source), m_APInt(shift))), m_APInt(mask))) ||
        (*mask)[0])
      continue;
    IRBuilder<> b(&result);
    result.replaceAllUsesWith(b.CreateLShr(b.CreateAnd(source, mask->shl(*shift)), *shift));
    RecursivelyDeleteTriviallyDeadInstructions(&result);
  }
}

}  // namespace kl::cpu
