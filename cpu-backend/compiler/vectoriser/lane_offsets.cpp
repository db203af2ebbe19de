#include "cpu-backend/compiler/vectoriser/lane_offsets.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

constexpr unsigned word_bits = 32;
constexpr unsigned max_depth = 8;
/// Beside an offset below 1 GiB, a few constants of this size leave the sign of the rest alone.
constexpr std::int64_t max_constant = 1 << 20;
/// The largest stride that an instruction applies to its index.
constexpr std::uint64_t max_scale = 8;

bool lies_in_object(const Value& pointer) {
  if (const auto* argument = dyn_cast<Argument>(&pointer)) return !is_subroutine(*argument->getParent());
  const auto* step = dyn_cast<GEPOperator>(&pointer);
  return step ? step->isInBounds() : isa<GlobalVariable>(pointer);
}

}  // namespace

Value* OffsetBuilder::number(std::uint32_t value) const {
  return ConstantInt::get(b_.wide_type(b_.getInt32Ty()), value);
}

Value* OffsetBuilder::apply(Instruction::BinaryOps opcode, Value* x, Value* y) {
  Value*& result = results_[{opcode, x, y}];
  if (!result) result = b_.CreateBinOp(opcode, x, y);
  return result;
}

Value* OffsetBuilder::add(Value* x, Value* y) {
  if (x && y) return apply(Instruction::Add, x, y);
  return x ? x : y;
}

Value* OffsetBuilder::whole(Word word) {
  return word.lanes && word.constant == 0 ? word.lanes : add(word.lanes, number(word.constant));
}

Value* OffsetBuilder::leaf(Value* value) {
  Value*& result = leaves_[value];
  if (result) return result;
  Type* type = b_.wide_type(b_.getInt32Ty());
  const Stride stride = b_.shapes.stride(value);
  if (isa<ZExtInst, SExtInst>(value) && stride.is_varying())
    result =
        b_.CreateIntCast(b_.wide(cast<CastInst>(value)->getOperand(0), row_), type, isa<SExtInst>(value));
  else if (stride.is_varying() || value->getType()->getScalarSizeInBits() < word_bits)
    result = b_.CreateSExtOrTrunc(b_.wide(value, row_), type);
  else
    result = b_.CreateAdd(b_.splat(b_.CreateTrunc(b_.form(value, row_), b_.getInt32Ty())),
                          b_.steps(b_.getInt32Ty(), SignExtend64<word_bits>(stride.step)));
  return result;
}

OffsetBuilder::Word OffsetBuilder::low_word(Value* value, unsigned depth) {
  const auto* constant = dyn_cast<ConstantInt>(b_.form(value, row_));
  if (constant && b_.shapes.stride(value).is_uniform())
    return {.constant =
                static_cast<std::uint32_t>(constant->getValue().sextOrTrunc(word_bits).getZExtValue())};
  if (depth == max_depth || !b_.is_varying(value) || value->getType()->getScalarSizeInBits() < word_bits)
    return {leaf(value)};
  if (isa<ZExtInst, SExtInst, TruncInst>(value)) {
    Value* source = cast<CastInst>(value)->getOperand(0);
    if (source->getType()->getScalarSizeInBits() >= word_bits) return low_word(source, depth + 1);
  }
  if (auto* choice = dyn_cast<SelectInst>(value); choice && value->getType()->isIntegerTy(64)) {
    Value* if_true = whole(low_word(choice->getTrueValue(), depth + 1));
    Value* if_false = whole(low_word(choice->getFalseValue(), depth + 1));
    return {b_.CreateSelect(b_.wide(choice->getCondition(), row_), if_true, if_false)};
  }
  auto* operation = dyn_cast<BinaryOperator>(value);
  return operation ? of_operation(*operation, depth + 1) : Word{leaf(value)};
}

/// An operation on words is taken apart only for its constant, since the kernel has its result anyway.
OffsetBuilder::Word OffsetBuilder::of_operation(BinaryOperator& operation, unsigned depth) {
  const bool is_sum = match(&operation, m_AddLike(m_Value(), m_Value()));
  const Instruction::BinaryOps opcode = is_sum ? Instruction::Add : operation.getOpcode();
  const auto* literal = dyn_cast<ConstantInt>(operation.getOperand(1));
  const bool shifts_left = opcode == Instruction::Shl && literal && literal->getValue().ult(word_bits);
  const bool keeps_low_word = is_sum || shifts_left || operation.isBitwiseLogicOp() ||
                              opcode == Instruction::Sub || opcode == Instruction::Mul;
  if (!keeps_low_word || (operation.getType()->isIntegerTy(word_bits) && !(is_sum && literal)))
    return {leaf(&operation)};

  const Word x = low_word(operation.getOperand(0), depth);
  Word y = low_word(operation.getOperand(1), depth);
  if (is_sum) return {add(x.lanes, y.lanes), x.constant + y.constant};
  if (shifts_left) y.constant = 1U << y.constant;
  if ((shifts_left || opcode == Instruction::Mul) && x.lanes && !y.lanes)
    return {apply(Instruction::Mul, x.lanes, number(y.constant)), x.constant * y.constant};
  return {apply(shifts_left ? Instruction::Mul : opcode, whole(x), whole(y))};
}

Offsets OffsetBuilder::of(Value* address) {
  if (!b_.context.facts.small_memory &&
      !is_thread_owned(*address, *b_.shapes.control().root().block->getParent()))
    return {};
  Offsets result;
  bool is_in_bounds = true;
  const auto add_term = [&](Word count, std::uint64_t stride) {
    const std::int64_t constant = SignExtend64<word_bits>(count.constant * stride);
    if (std::abs(constant) <= max_constant &&
        std::abs(SignExtend64<word_bits>(count.constant)) <= max_constant)
      result.constant += constant;
    else
      count.lanes = whole(count);
    if (!count.lanes) return;
    if (stride == 1) {
      result.bytes = add(result.bytes, count.lanes);
      return;
    }
    // Without `nsw`, a gather could not apply the stride itself.
    Value*& term = results_[{Instruction::GetElementPtr, count.lanes, number(Lo_32(stride))}];
    if (!term)
      term = b_.CreateMul(count.lanes, number(Lo_32(stride)), "", false, is_in_bounds && stride <= max_scale);
    result.bytes = add(result.bytes, term);
  };
  // LLVM splits `p[i - 1]` into steps that may leave the object, and come back.
  for (; b_.is_varying(address) || !(is_in_bounds || lies_in_object(*address));
       address = cast<GetElementPtrInst>(address)->getPointerOperand()) {
    auto* step = dyn_cast<GetElementPtrInst>(address);
    if (!step) return {};
    is_in_bounds = step->isInBounds();
    const DataLayout& layout = step->getDataLayout();
    for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
      if (StructType* record = index.getStructTypeOrNull()) {
        const std::uint64_t field = cast<ConstantInt>(index.getOperand())->getZExtValue();
        add_term({.constant = Lo_32(layout.getStructLayout(record)->getElementOffset(field))}, 1);
      } else {
        add_term(low_word(const_cast<Value*>(b_.shapes.narrow_index(*step, index.getOperand())), 0),
                 index.getSequentialElementStride(layout));
      }
    }
  }
  if (const std::int64_t step = b_.shapes.stride(address).step)
    result.bytes = add(result.bytes, b_.steps(b_.getInt32Ty(), step));
  result.root = b_.form(address, row_);
  if (!result.bytes) result.bytes = number(0);
  return result;
}

}  // namespace kl::cpu
