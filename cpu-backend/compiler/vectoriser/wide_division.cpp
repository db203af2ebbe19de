#include "cpu-backend/compiler/vectoriser/wide_division.h"

#include "cpu-backend/compiler/analysis/costs.h"

using namespace llvm;

namespace kl::cpu {
namespace {

class Divider {
public:
  Divider(WideBuilder& b, BinaryOperator& division, const Row& row)
      : b_(b),
        division_(division),
        opcode_(division.getOpcode()),
        mask_(row.mask),
        is_shared_(b.shapes.stride(division.getOperand(1)).is_uniform()),
        dividend_(b.wide(division.getOperand(0), row.index)),
        divisor_(b.wide(division.getOperand(1), row.index)) {}

  Value* emit() {
    Type* type = dividend_->getType();
    const bool is_signed = opcode_ == Instruction::SDiv || opcode_ == Instruction::SRem;
    if (type->getScalarSizeInBits() <= 32) return through_doubles(dividend_, divisor_, is_signed);
    const bool has_word_divisor = divides_by_word(division_, b_.target);
    const bool is_hash = isa<Constant>(divisor_) || isa<MulOperator>(division_.getOperand(0));
    if (has_word_divisor && is_hash) return by_word(is_signed);
    // Most 64-bit operands are sizes and ids, which would fit an `int`.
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
    const auto as_longs = [&] {
      if (has_word_divisor) return by_word(is_signed);
      if (!b_.target.fused_multiply_add) return lane_by_lane();
      return b_.choose(all_at_most(divisor_, UINT32_MAX), [&] { return by_word(is_signed); }, lane_by_lane);
    };
    return b_.choose(all_at_most(b_.CreateOr(dividend_, divisor_), INT32_MAX), as_words, as_longs);
  }

private:
  Value* all_at_most(Value* values, std::uint64_t limit) {
    Value* is_large = b_.CreateICmpUGT(b_.CreateFreeze(values), ConstantInt::get(values->getType(), limit));
    return b_.CreateNot(b_.any(mask_ ? b_.CreateAnd(is_large, mask_) : is_large));
  }

  /// Long division with two digits of 32 bits, by a divisor of one. Each digit of the quotient is rounded to
  /// the nearest, so the remainders are small, and a fused multiplication gives them exactly.
  Value* by_word(bool is_signed) {
    Type* type = dividend_->getType();
    Type* real = b_.wide_type(b_.getDoubleTy());
    // Adding this leaves a whole number in the sum's low bits.
    Constant* rounder = ConstantFP::get(real, 0x1.8p52);
    Value* rounder_bits = b_.CreateBitCast(rounder, type);
    const auto to_real = [&](Value* word) {
      return b_.CreateFSub(b_.CreateBitCast(b_.CreateOr(word, rounder_bits), real), rounder);
    };
    const auto to_integer = [&](Value* sum) {
      return b_.CreateSub(b_.CreateBitCast(sum, type), rounder_bits);
    };

    Value* size = is_signed ? b_.CreateBinaryIntrinsic(Intrinsic::abs, dividend_, b_.getFalse()) : dividend_;
    Value* divisor = to_real(divisor_);
    Value* opposite = b_.CreateFNeg(divisor);
    Value* inverse = b_.CreateFDiv(ConstantFP::get(real, 1), divisor);
    Value* high = to_real(b_.CreateLShr(size, 32));
    Value* low = to_real(b_.CreateAnd(size, UINT32_MAX));
    Value* first = b_.CreateFMA(high, inverse, rounder);
    Value* carried = b_.CreateFMul(b_.CreateFMA(b_.CreateFSub(first, rounder), opposite, high),
                                   ConstantFP::get(real, 0x1p32));
    Value* second = b_.CreateFMA(b_.CreateFAdd(carried, low), inverse, rounder);
    Value* rest = b_.CreateFAdd(b_.CreateFMA(b_.CreateFSub(second, rounder), opposite, carried), low);
    Value* is_over = b_.CreateFCmpOLT(rest, ConstantFP::get(real, 0));

    Value* result = nullptr;
    if (opcode_ == Instruction::SDiv || opcode_ == Instruction::UDiv)
      result = b_.CreateAdd(b_.CreateAdd(b_.CreateShl(to_integer(first), 32), to_integer(second)),
                            b_.CreateSExt(is_over, type));
    else
      result = b_.CreateAdd(to_integer(b_.CreateFAdd(rest, rounder)),
                            b_.CreateAnd(b_.CreateSExt(is_over, type), divisor_));
    return is_signed ? b_.CreateSelect(b_.CreateIsNeg(dividend_), b_.CreateNeg(result), result) : result;
  }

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
  const BinaryOperator& division_;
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
