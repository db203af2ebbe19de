#include "cpu-backend/compiler/vectoriser/wide_division.h"

using namespace llvm;

namespace kl::cpu {
namespace {

class Divider {
public:
  Divider(WideBuilder& b, BinaryOperator& division, const Row& row)
      : b_(b),
        opcode_(division.getOpcode()),
        mask_(row.mask),
        is_shared_(b.shapes.stride(division.getOperand(1)).is_uniform()),
        dividend_(b.wide(division.getOperand(0), row.index)),
        divisor_(b.wide(division.getOperand(1), row.index)) {}

  Value* emit() {
    Type* type = dividend_->getType();
    const bool is_signed = opcode_ == Instruction::SDiv || opcode_ == Instruction::SRem;
    if (type->getScalarSizeInBits() <= 32) return through_doubles(dividend_, divisor_, is_signed);
    // Most 64-bit operands are sizes and ids, which would fit an `int`.
    Value* is_large = b_.CreateICmpUGT(b_.CreateFreeze(b_.CreateOr(dividend_, divisor_)),
                                       ConstantInt::get(type, INT32_MAX));
    if (mask_) is_large = b_.CreateAnd(is_large, mask_);
    const auto as_words = [&] {
      Type* words = type->getWithNewBitWidth(32);
      return b_.CreateZExt(through_doubles(b_.CreateTrunc(dividend_, words), b_.CreateTrunc(divisor_, words),
                                           /*is_signed=*/true),
                           type);
    };
    const auto lane_by_lane = [&] {
      return b_.CreateBinOp(opcode_, dividend_,
                            mask_ ? b_.CreateSelect(mask_, divisor_, ConstantInt::get(type, 1)) : divisor_);
    };
    return b_.choose(b_.CreateNot(b_.any(is_large)), as_words, lane_by_lane);
  }

private:
  Value* through_doubles(Value* dividend, Value* divisor, bool is_signed) {
    // This lifts a whole quotient over the two roundings, and no other as far as the next whole number, which
    // is at least 2^-32 of it away.
    constexpr double just_over_one = 1 + 0x1p-40;
    Type* type = dividend->getType();
    Type* real = b_.wide_type(b_.getDoubleTy());
    const auto to_real = [&](Value* v) {
      return is_signed ? b_.CreateSIToFP(v, real) : b_.CreateUIToFP(v, real);
    };
    // The reciprocal of a shared divisor leaves the loops.
    Value* ratio = is_shared_
                       ? b_.CreateFMul(to_real(dividend),
                                       b_.CreateFDiv(ConstantFP::get(real, just_over_one), to_real(divisor)))
                       : b_.CreateFDiv(to_real(dividend), to_real(divisor));
    Value* quotient = is_signed ? b_.CreateFPToSI(ratio, type) : b_.CreateFPToUI(ratio, type);
    if (opcode_ == Instruction::SDiv || opcode_ == Instruction::UDiv) return quotient;
    return b_.CreateSub(dividend, b_.CreateMul(quotient, divisor));
  }

  WideBuilder& b_;
  const Instruction::BinaryOps opcode_;
  Value* mask_;
  const bool is_shared_;
  Value* dividend_;
  Value* divisor_;
};

}  // namespace

Value* emit_wide_division(WideBuilder& b, BinaryOperator& division, const Row& row) {
  return Divider(b, division, row).emit();
}

}  // namespace kl::cpu
