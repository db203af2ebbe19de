#include "cpu-backend/compiler/passes/guard_division.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace kl::cpu {

void guard_division(WorkItem& stage, const LaunchContext&) {
  guard_division(*stage.function);
}

void guard_division(Function& function) {
  for (Instruction& division : make_early_inc_range(instructions(function))) {
    if (!division.isIntDivRem()) continue;
    IRBuilder<> b(&division);
    Value* divisor = division.getOperand(1);
    Constant* one = ConstantInt::get(divisor->getType(), 1);
    const bool is_signed = is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode());
    // The tests look at the divisor alone, so that a uniform one stays uniform.
    Value* unsafe = is_signed ? b.CreateICmpULE(b.CreateAdd(divisor, one), one) : b.CreateIsNull(divisor);
    if (const auto* known = dyn_cast<Constant>(unsafe); known && known->isNullValue()) continue;
    Value* result = b.CreateBinOp(cast<BinaryOperator>(division).getOpcode(), division.getOperand(0),
                                  b.CreateSelect(unsafe, one, divisor));
    if (division.getOpcode() == Instruction::SDiv)
      result = b.CreateSelect(b.CreateICmpEQ(divisor, Constant::getAllOnesValue(divisor->getType())),
                              b.CreateNeg(result), result);
    division.replaceAllUsesWith(result);
    division.eraseFromParent();
  }
}

}  // namespace kl::cpu
