#include "cpu-backend/compiler/analysis/lane_pattern.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/launch_layout.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

constexpr unsigned max_operations = 9;
constexpr unsigned word_bits = 32;
/// Larger numbers are not followed, so nothing here overflows.
constexpr unsigned small_bits = 30;

/// An integer as something that all lanes share, plus a constant for each lane.
struct Split {
  SmallVector<std::int64_t, 64> lanes;
  unsigned zeros = small_bits;  ///< low bits of the shared part that are known to be zero
  unsigned exact_bits = 64;     ///< low bits of the integer in which the sum is sure to be right

  unsigned lane_bits() const { return llvm::bit_width<std::uint64_t>(*max_element(lanes)); }
  /// Whether the two parts have no bit in common, so that shifts and masks act on each by itself.
  bool is_apart() const { return *min_element(lanes) >= 0 && lane_bits() <= zeros; }

  void add(const Split& other, std::int64_t factor) {
    for (auto [sum, term] : zip(lanes, other.lanes)) sum += term * factor;
    zeros = std::min<unsigned>(zeros, other.zeros + llvm::countr_zero<std::uint64_t>(factor));
    exact_bits = std::min(exact_bits, other.exact_bits);
  }
};

class Evaluator {
public:
  explicit Evaluator(const Shapes& shapes) : shapes_(shapes) {}

  std::optional<Split> evaluate(const Value* value, unsigned depth = 0) const {
    const Stride stride = shapes_.stride(value);
    const auto* operation = depth < max_operations ? dyn_cast<Instruction>(value) : nullptr;
    const bool is_constant_sum = match(value, m_AddLike(m_Value(), m_ConstantInt()));
    const bool is_constant_step = isa<GetElementPtrInst>(value) && !stride.is_varying();
    std::optional<Split> split;
    if (operation && (stride.is_varying() || is_constant_sum || is_constant_step))
      split = of_operation(*operation, depth + 1);
    if (!split && !stride.is_varying()) split = of_regular(*value, stride.step);
    const auto is_small = [](std::int64_t lane) { return isInt<small_bits>(lane); };
    return split && all_of(split->lanes, is_small) ? split : std::nullopt;
  }

private:
  Split constant(std::int64_t number) const {
    return {SmallVector<std::int64_t, 64>(shapes_.width(), number)};
  }

  Split of_regular(const Value& value, std::int64_t step) const {
    if (const auto* number = dyn_cast<ConstantInt>(&value);
        number && number->getValue().isSignedIntN(small_bits))
      return constant(number->getSExtValue());
    Split split = constant(0);
    for (auto [lane, result] : enumerate(split.lanes)) result = static_cast<std::int64_t>(lane) * step;
    split.zeros = shapes_.zero_bits(&value);
    return split;
  }

  std::optional<Split> of_operation(const Instruction& operation, unsigned depth) const {
    if (!isa<BinaryOperator, ZExtInst, SExtInst, TruncInst, GetElementPtrInst>(operation)) return {};
    std::optional<Split> x = evaluate(operation.getOperand(0), depth);
    if (!x) return {};
    if (const auto* address = dyn_cast<GetElementPtrInst>(&operation)) return of_address(*address, *x, depth);
    const unsigned bits = operation.getOperand(0)->getType()->getScalarSizeInBits();
    if (isa<TruncInst>(operation)) return x;
    if (isa<CastInst>(operation)) {
      // The sum may wrap in some lanes only.
      if (!x->is_apart() || x->lane_bits() >= bits) x->exact_bits = std::min(x->exact_bits, bits);
      x->zeros = std::min(x->zeros, bits - 1);
      return x;
    }
    const bool adds = match(&operation, m_AddLike(m_Value(), m_Value()));
    if (adds || operation.getOpcode() == Instruction::Sub) {
      const std::optional<Split> y = evaluate(operation.getOperand(1), depth);
      if (!y) return {};
      x->add(*y, adds ? 1 : -1);
      return x;
    }
    const APInt* number = nullptr;
    if (!match(operation.getOperand(1), m_APInt(number)) || !number->isSignedIntN(word_bits)) return {};
    return with_constant(operation.getOpcode(), *x, number->getSExtValue(), bits);
  }

  std::optional<Split> with_constant(unsigned opcode, Split x, std::int64_t number, unsigned bits) const {
    if (Instruction::isShift(opcode) && (number < 0 || number >= small_bits)) return {};
    if (opcode == Instruction::Mul || opcode == Instruction::Shl) {
      Split product = constant(0);
      product.add(x, opcode == Instruction::Mul ? number : std::int64_t{1} << number);
      return product;
    }
    if (!x.is_apart() || x.exact_bits < bits || x.lane_bits() >= bits) x.exact_bits = 0;
    // Of the constant, what lies above these bits acts on the shared part.
    const unsigned low_bits = std::min({small_bits - 1, bits - 1, std::max(x.zeros, x.lane_bits())});
    const std::int64_t low = number & ((std::int64_t{1} << low_bits) - 1);
    const unsigned high_zeros =
        std::min<unsigned>(small_bits, llvm::countr_zero<std::uint64_t>(number - low));
    for (std::int64_t& lane : x.lanes) {
      if (opcode == Instruction::And)
        lane &= number;
      else if (opcode == Instruction::Or)
        lane |= low;
      else if (opcode == Instruction::Xor)
        lane ^= low;
      else if (Instruction::isShift(opcode))
        lane >>= number;
      else
        return {};
    }
    if (Instruction::isShift(opcode))
      x.zeros = std::min(x.zeros, bits - 1) - std::min<unsigned>({x.zeros, bits - 1, Lo_32(number)});
    else if (opcode == Instruction::And)
      x.zeros = std::max(x.zeros, x.is_apart() ? high_zeros : 0);
    else
      x.zeros = std::min(x.zeros, high_zeros);
    return x;
  }

  std::optional<Split> of_address(const GetElementPtrInst& address, Split sum, unsigned depth) const {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt offset(64, 0);
    if (!address.collectOffset(address.getDataLayout(), 64, indices, offset) ||
        !offset.isSignedIntN(small_bits))
      return {};
    sum.add(constant(offset.getSExtValue()), 1);
    for (const auto& [index, scale] : indices) {
      const std::optional<Split> term = evaluate(index, depth);
      if (!term || index->getType()->getScalarSizeInBits() < word_bits || !scale.isSignedIntN(small_bits))
        return {};
      sum.add(*term, scale.getSExtValue());
    }
    return sum;
  }

  const Shapes& shapes_;
};

}  // namespace

std::optional<LanePattern> find_lane_pattern(const Value* address, const Shapes& shapes) {
  const std::optional<Split> split = Evaluator(shapes).evaluate(address);
  if (!split) return std::nullopt;
  // Addresses within one small buffer that agree in their low words are the same.
  return LanePattern{split->lanes, split->exact_bits >= (shapes.small_memory() ? word_bits : 64)};
}

std::optional<LanePattern> certain_pattern(const Instruction& access, const Shapes& shapes) {
  const Value* address = accessed_address(access);
  const Type* type = getLoadStoreType(&access);
  const auto size = static_cast<std::int64_t>(accessed_bytes(access));
  const Stride stride = shapes.stride(address);
  if (runs_for_each_item(access) || type->getScalarSizeInBits() != 8 * size || !isPowerOf2_64(size) ||
      size > 8 || type->isVectorTy() || stride.is_uniform() || stride.is(size) || stride.is(-size))
    return std::nullopt;
  const std::optional<LanePattern> pattern = find_lane_pattern(address, shapes);
  const auto is_whole = [&](std::int64_t place) { return (place - pattern->places.front()) % size == 0; };
  return pattern && pattern->is_certain && all_of(pattern->places, is_whole) ? pattern : std::nullopt;
}

bool allows_idle_lanes(const Instruction& access, const LanePattern& pattern) {
  constexpr std::int64_t widest_register = 64;
  const auto [least, most] = std::ranges::minmax(pattern.places);
  return is_thread_owned(*accessed_address(access), *access.getFunction()) &&
         std::cmp_less_equal(most - least + widest_register, scratch_margin);
}

}  // namespace kl::cpu
