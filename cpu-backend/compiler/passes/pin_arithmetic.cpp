#include "cpu-backend/compiler/passes/pin_arithmetic.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cmath>

#include "cpu-backend/compiler/ir/inverse_root.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

/// The error of a refined 14-bit estimate, with room to spare.
constexpr float estimate_ulps = 2;
/// How far to look for a divisor's origin.
constexpr unsigned max_depth = 6;

/// Replaces each instruction for which `rewrite` builds something.
void rewrite_all(Function& function, function_ref<Value*(IRBuilder<>&, Instruction&)> rewrite) {
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    IRBuilder<> b(instruction);
    Value* result = rewrite(b, *instruction);
    if (!result) continue;
    instruction->replaceAllUsesWith(result);
    replaced.emplace_back(instruction);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

Value* estimate_root(IRBuilder<>& b, Instruction& division, const TargetTraits& target) {
  Value* dividend = nullptr;
  Value* x = nullptr;
  if (!division.getType()->isFloatTy() || !match(&division, m_FDiv(m_Value(dividend), m_Sqrt(m_Value(x)))))
    return nullptr;
  const bool is_reciprocal = match(dividend, m_FPOne());
  const bool may_be_rough = division.hasApproxFunc() && division.hasAllowReciprocal();
  const bool stays_in_bounds = is_reciprocal && target.fine_root_estimates &&
                               cast<FPMathOperator>(division).getFPAccuracy() >= estimate_ulps;
  if (!may_be_rough && !(stays_in_bounds && division.getOperand(1)->hasOneUse())) return nullptr;
  Value* root = create_inverse_root(b, x);
  return is_reciprocal ? root : b.CreateFMul(dividend, root);
}

bool follows_from_arguments(const Value* value, unsigned depth = 0) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return true;
  if (depth == max_depth || !isa<BinaryOperator, UnaryOperator, CastInst, IntrinsicInst>(instruction))
    return false;
  return all_of(instruction->operands(),
                [&](const Value* v) { return follows_from_arguments(v, depth + 1); });
}

/// Whether one reciprocal would serve several divisions, iterations or work-items.
bool shares_divisor(const Instruction& division, const LoopInfo& loops) {
  const Value* divisor = division.getOperand(1);
  if (follows_from_arguments(divisor)) return true;
  const Loop* loop = loops.getLoopFor(division.getParent());
  if (loop && loop->isLoopInvariant(divisor)) return true;
  return count_if(divisor->users(),
                  [&](const User* u) { return match(u, m_FDiv(m_Value(), m_Specific(divisor))); }) > 1;
}

void multiply_by_reciprocals(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  rewrite_all(function, [&](IRBuilder<>& b, Instruction& division) -> Value* {
    if (division.getOpcode() != Instruction::FDiv || !division.hasAllowReciprocal() ||
        match(division.getOperand(0), m_FPOne()) || !shares_divisor(division, loops))
      return nullptr;
    b.setFastMathFlags(division.getFastMathFlags());
    Value* reciprocal = b.CreateFDiv(ConstantFP::get(division.getType(), 1), division.getOperand(1));
    return b.CreateFMul(division.getOperand(0), reciprocal);
  });
}

/// Halves are computed as floats, in which fusing gains nothing.
bool can_fuse(const Type* type, const TargetTraits& target) {
  return target.fused_multiply_add && !type->getScalarType()->isHalfTy();
}

Value* contract(IRBuilder<>& b, Instruction& sum, const TargetTraits& target) {
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  if (!subtracts && sum.getOpcode() != Instruction::FAdd) return nullptr;
  if (!sum.hasAllowContract() || !can_fuse(sum.getType(), target)) return nullptr;
  for (unsigned side = 0; side < 2; ++side) {
    Value* x = nullptr;
    Value* y = nullptr;
    Value* product = sum.getOperand(side);
    if (!match(product, m_OneUse(m_FMul(m_Value(x), m_Value(y)))) ||
        !cast<Instruction>(product)->hasAllowContract())
      continue;
    Value* addend = sum.getOperand(1 - side);
    if (subtracts && side == 0) addend = b.CreateFNeg(addend);
    if (subtracts && side == 1) x = b.CreateFNeg(x);
    return b.CreateFMA(x, y, addend);
  }
  return nullptr;
}

/// LLVM would fuse this when it folds constants, even for a processor that cannot.
Value* pin_multiply_add(IRBuilder<>& b, IntrinsicInst& call, const TargetTraits& target) {
  Value* x = call.getArgOperand(0);
  Value* y = call.getArgOperand(1);
  Value* addend = call.getArgOperand(2);
  return can_fuse(call.getType(), target) ? b.CreateFMA(x, y, addend)
                                          : b.CreateFAdd(b.CreateFMul(x, y), addend);
}

/// `minnum` and `maxnum` may pick either of two zeros. These are the instructions that they would become.
Value* pin_extreme(IRBuilder<>& b, IntrinsicInst& call, CmpInst::Predicate beats) {
  Value* first = call.getArgOperand(0);
  Value* second = call.getArgOperand(1);
  if (isa<Constant>(first)) std::swap(first, second);
  Value* rival = b.CreateSelect(b.CreateFCmpUNO(second, second), first, second);
  return b.CreateSelect(b.CreateFCmp(beats, first, rival), first, rival);
}

/// Out of range, this gives the least integer, as the processor does. Folded, it would be poison.
Value* truncate_to_signed(IRBuilder<>& b, Value* x, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  Value* fits = b.CreateFCmpOLT(b.CreateUnaryIntrinsic(Intrinsic::fabs, x),
                                ConstantFP::get(x->getType(), std::ldexp(1.0, bits - 1)));
  return b.CreateSelect(fits, b.CreateFPToSI(x, type), ConstantInt::get(type, APInt::getSignMask(bits)));
}

/// Only conversions to `int` and `long` agree between scalar and vector instructions, so all go by those.
Value* pin_conversion(IRBuilder<>& b, Instruction& conversion, bool is_signed) {
  Value* x = conversion.getOperand(0);
  Type* type = conversion.getType();
  const unsigned bits = type->getScalarSizeInBits();
  if (bits < 32) return b.CreateTrunc(truncate_to_signed(b, x, type->getWithNewBitWidth(32)), type);
  if (is_signed) return truncate_to_signed(b, x, type);
  Constant* middle = ConstantFP::get(x->getType(), std::ldexp(1.0, bits - 1));
  Value* is_high = b.CreateFCmpOGE(x, middle);
  Value* low = truncate_to_signed(b, b.CreateSelect(is_high, b.CreateFSub(x, middle), x), type);
  return b.CreateXor(low, b.CreateShl(b.CreateZExt(is_high, type), bits - 1));
}

Value* pin_operation(IRBuilder<>& b, Instruction& instruction, const TargetTraits& target) {
  if (isa<FPToSIInst, FPToUIInst>(instruction))
    return pin_conversion(b, instruction, isa<FPToSIInst>(instruction));
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
    case Intrinsic::fmuladd:
      return pin_multiply_add(b, *call, target);
    // The front end's form of a cast. `convert_int_sat` and its like do not use it.
    case Intrinsic::fptosi_sat:
    case Intrinsic::fptoui_sat:
      return pin_conversion(b, *call, call->getIntrinsicID() == Intrinsic::fptosi_sat);
    case Intrinsic::minnum:
      return pin_extreme(b, *call, CmpInst::FCMP_OLT);
    case Intrinsic::maxnum:
      return pin_extreme(b, *call, CmpInst::FCMP_OGT);
    default:
      return nullptr;
  }
}

void drop_fast_math(Instruction& instruction) {
  if (isa<FPMathOperator>(instruction)) instruction.copyFastMathFlags(FastMathFlags());
  if (auto* call = dyn_cast<CallInst>(&instruction)) {
    call->removeRetAttr(Attribute::NoFPClass);
    for (unsigned i = 0; i < call->arg_size(); ++i) call->removeParamAttr(i, Attribute::NoFPClass);
  }
}

}  // namespace

void pin_arithmetic(SourceKernel& stage, const ProgramContext& context) {
  pin_arithmetic(*stage.function, context);
}

void pin_arithmetic(Function& function, const ProgramContext& context) {
  const TargetTraits& target = context.target.traits();
  if (context.options.optimise) {
    rewrite_all(function, [&](IRBuilder<>& b, Instruction& i) { return estimate_root(b, i, target); });
    multiply_by_reciprocals(function);
    rewrite_all(function, [&](IRBuilder<>& b, Instruction& i) { return contract(b, i, target); });
  }
  rewrite_all(function, [&](IRBuilder<>& b, Instruction& i) { return pin_operation(b, i, target); });
  for (Instruction& instruction : instructions(function)) drop_fast_math(instruction);
}

}  // namespace kl::cpu
