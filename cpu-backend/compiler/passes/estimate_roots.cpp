#include "cpu-backend/compiler/passes/estimate_roots.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "cpu-backend/compiler/compilation.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

/// LLVM makes its own estimate, which ignores zero and infinity, for what may be approximate.
bool may_estimate(const FPMathOperator& division) {
  return !division.hasApproxFunc() && division.getFPAccuracy() >= 2;
}

}  // namespace

void estimate_roots(Compilation& compilation) {
  if (!compilation.target.traits().estimates_roots) return;
  for (Instruction* division : to_vector(make_pointer_range(instructions(compilation.entry)))) {
    Value* x = nullptr;
    Type* type = division->getType();
    if (!match(division, m_FDiv(m_FPOne(), m_OneUse(m_Sqrt(m_Value(x))))) ||
        !type->getScalarType()->isFloatTy() || !may_estimate(*cast<FPMathOperator>(division)))
      continue;
    IRBuilder<> b(division);
    Value* y = Target::estimate_inverse_root(b, x);
    Value* error = b.CreateFMA(b.CreateFNeg(b.CreateFMul(x, y)), y, ConstantFP::get(type, 1));
    // Halved through its exponent, which leaves the multipliers free. No estimate is subnormal.
    Type* bits = type->getWithNewType(b.getInt32Ty());
    Value* half = b.CreateSub(b.CreateBitCast(y, bits), ConstantInt::get(bits, 1 << 23));
    Value* refined = b.CreateFMA(b.CreateBitCast(half, type), error, y);
    // For zero and infinity the estimate is right, and the error is not a number.
    division->replaceAllUsesWith(b.CreateSelect(b.CreateFCmpORD(error, error), refined, y));
  }
  compilation.optimiser.run(*compilation.entry, "dce");
}

}  // namespace kl::cpu
