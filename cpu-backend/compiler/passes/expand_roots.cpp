#include "cpu-backend/compiler/passes/expand_roots.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "cpu-backend/compiler/ir/inverse_root.h"
#include "cpu-backend/compiler/ir/subroutine.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr unsigned float_exponent_unit = 1 << 23;

Value* refined_estimate(IRBuilder<>& b, Value* x, const Target& target) {
  const auto multiply_add = [&](Value* p, Value* q, Value* addend) {
    return target.traits().fused_multiply_add ? b.CreateFMA(p, q, addend)
                                              : b.CreateFAdd(b.CreateFMul(p, q), addend);
  };
  Type* type = x->getType();
  Value* y = target.estimate_inverse_root(b, x);
  Value* error = multiply_add(b.CreateFNeg(b.CreateFMul(x, y)), y, ConstantFP::get(type, 1));
  // Halved through its exponent, which leaves the multipliers free. No estimate is subnormal.
  Type* bits = type->getWithNewType(b.getInt32Ty());
  Value* half = b.CreateSub(b.CreateBitCast(y, bits), ConstantInt::get(bits, float_exponent_unit));
  Value* refined = multiply_add(b.CreateBitCast(half, type), error, y);
  // The estimate stands for zero and infinity, where the error is not a number, and for a subnormal number
  // that was taken for zero, where it is minus infinity.
  return b.CreateSelect(b.CreateFCmpOGT(error, ConstantFP::get(type, -1)), refined, y);
}

}  // namespace

void expand_inverse_roots(Entry& stage, const LaunchContext& context) {
  for (Function* function : with_subroutines(*stage.function)) {
    for (Instruction& call : make_early_inc_range(instructions(function))) {
      if (!is_inverse_root(call)) continue;
      IRBuilder<> b(&call);
      call.replaceAllUsesWith(refined_estimate(b, call.getOperand(0), context.target));
      call.eraseFromParent();
    }
  }
}

}  // namespace kl::cpu
