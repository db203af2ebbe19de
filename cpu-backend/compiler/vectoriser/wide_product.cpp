#include "cpu-backend/compiler/vectoriser/wide_product.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

struct Factor {
  Value* bits = nullptr;
  bool is_signed = false;
};

/// A 128-bit operand as the vector of 64-bit integers that it extends.
std::optional<Factor> factor_of(WideBuilder& b, Value* operand, unsigned row) {
  Type* type = b.wide_type(b.getInt64Ty());
  if (const auto* constant = dyn_cast<ConstantInt>(operand)) {
    const APInt& value = constant->getValue();
    if (!value.isIntN(64) && !value.isSignedIntN(64)) return std::nullopt;
    return Factor{ConstantInt::get(type, value.trunc(64)), value.isNegative()};
  }
  const auto* extension = dyn_cast<CastInst>(operand);
  if (!isa<ZExtInst, SExtInst>(operand) || extension->getSrcTy()->getScalarSizeInBits() > 64)
    return std::nullopt;
  return Factor{b.CreateIntCast(b.wide(extension->getOperand(0), row), type, isa<SExtInst>(operand)),
                isa<SExtInst>(operand)};
}

/// Multiplies the even lanes, and then the odd ones, where they are. Widening them would cross the
/// register.
Value* high_word_of_product(WideBuilder& b, Instruction& instruction, unsigned row) {
  Value* x = nullptr;
  Value* y = nullptr;
  const auto word = [](Value*& factor) {
    return m_CombineOr(m_ZExt(m_Value(factor)), m_CombineAnd(m_ConstantInt(), m_Value(factor)));
  };
  if (!instruction.getType()->isIntegerTy(32) ||
      !match(&instruction, m_Trunc(m_OneUse(m_LShr(m_OneUse(m_Mul(word(x), word(y))), m_SpecificInt(32))))))
    return nullptr;
  const auto is_word = [](const Value* factor) {
    const auto* constant = dyn_cast<ConstantInt>(factor);
    return constant ? constant->getValue().isIntN(32) : factor->getType()->isIntegerTy(32);
  };
  if (!is_word(x) || !is_word(y)) return nullptr;
  const unsigned width = b.lanes.width;
  const auto product = [&](unsigned first) {
    SmallVector<int, 64> picks;
    for (unsigned lane = 0; lane < width; ++lane) picks.push_back(static_cast<int>(lane - lane % 2 + first));
    const auto pairs = [&](Value* factor) {
      // A lane that is off may hold poison, and shares its pair with another.
      Value* words = b.CreateFreeze(b.CreateZExtOrTrunc(b.wide(factor, row), b.wide_type(b.getInt32Ty())));
      if (first != 0) words = b.CreateShuffleVector(words, picks);
      return b.CreateAnd(b.CreateBitCast(words, FixedVectorType::get(b.getInt64Ty(), width / 2)), UINT32_MAX);
    };
    Value* left = pairs(x);
    return b.CreateBitCast(b.CreateMul(left, pairs(y)), b.wide_type(b.getInt32Ty()));
  };
  SmallVector<int, 64> highs;
  for (unsigned lane = 0; lane < width; ++lane)
    highs.push_back(static_cast<int>(lane % 2 == 0 ? lane + 1 : width + lane));
  Value* even = product(0);
  return b.CreateShuffleVector(even, product(1), highs);
}

/// No processor multiplies vectors of 64-bit integers into 128 bits, but four products of words do that.
Value* half_of_long_product(WideBuilder& b, Instruction& instruction, unsigned row) {
  Value* product = nullptr;
  if (!instruction.getType()->isIntegerTy(64) || !match(&instruction, m_Trunc(m_Value(product))))
    return nullptr;
  const bool is_high = match(product, m_Shr(m_Value(product), m_SpecificInt(64)));
  if (!is_high) product = instruction.getOperand(0);
  const auto* multiply = dyn_cast<BinaryOperator>(product);
  if (!multiply || multiply->getOpcode() != Instruction::Mul || !product->getType()->isIntegerTy(128))
    return nullptr;
  const std::optional<Factor> x = factor_of(b, multiply->getOperand(0), row);
  const std::optional<Factor> y = factor_of(b, multiply->getOperand(1), row);
  if (!x || !y) return nullptr;
  if (!is_high) return b.CreateMul(x->bits, y->bits);

  const auto low = [&](Value* value) { return b.CreateAnd(value, UINT32_MAX); };
  const auto high = [&](Value* value) { return b.CreateLShr(value, 32); };
  Value* first =
      b.CreateAdd(b.CreateMul(high(x->bits), low(y->bits)), high(b.CreateMul(low(x->bits), low(y->bits))));
  Value* second = b.CreateAdd(b.CreateMul(low(x->bits), high(y->bits)), low(first));
  Value* result =
      b.CreateAdd(b.CreateAdd(b.CreateMul(high(x->bits), high(y->bits)), high(first)), high(second));
  for (const auto& [one, other] : {std::pair{*x, *y}, std::pair{*y, *x}})
    if (one.is_signed) result = b.CreateSub(result, b.CreateAnd(b.CreateAShr(one.bits, 63), other.bits));
  return result;
}

}  // namespace

Value* widen_half_of_product(WideBuilder& b, Instruction& instruction, unsigned row) {
  Value* high = high_word_of_product(b, instruction, row);
  return high ? high : half_of_long_product(b, instruction, row);
}

}  // namespace kl::cpu
