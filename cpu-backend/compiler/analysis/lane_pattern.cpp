#include "cpu-backend/compiler/analysis/lane_pattern.h"

#include <llvm/IR/Instructions.h>

#include "cpu-backend/compiler/analysis/addresses.h"

using namespace llvm;

namespace kl::cpu {
namespace {

using Pattern = SmallVector<std::int64_t, 64>;

constexpr unsigned max_operations = 6;
constexpr std::uint64_t max_shift = 16;

std::optional<std::uint64_t> apply(unsigned opcode, std::uint64_t x, std::uint64_t constant) {
  switch (opcode) {
    case Instruction::And:
      return x & constant;
    case Instruction::Or:
      return x | constant;
    case Instruction::Xor:
      return x ^ constant;
    case Instruction::Mul:
      return x * constant;
    case Instruction::Shl:
      return constant < max_shift ? std::optional(x << constant) : std::nullopt;
    case Instruction::LShr:
    case Instruction::AShr:
      return constant < max_shift ? std::optional(x >> constant) : std::nullopt;
    default:
      return std::nullopt;
  }
}

/// The value in each lane of a vector whose first work-item, and whatever is uniform, is 0.
Pattern evaluate(const Value* value, const Shapes& shapes, unsigned width, unsigned depth) {
  Pattern lanes(width);
  if (const Stride stride = shapes.stride(value); !stride.is_varying()) {
    for (auto [lane, result] : enumerate(lanes)) result = static_cast<std::int64_t>(lane) * stride.step;
    return lanes;
  }
  if (depth == max_operations || !isa<BinaryOperator, ZExtInst, SExtInst, TruncInst>(value)) return {};
  const auto& operation = cast<Instruction>(*value);
  lanes = evaluate(operation.getOperand(0), shapes, width, depth + 1);
  if (lanes.empty() || isa<CastInst>(operation)) return lanes;
  if (operation.getOpcode() == Instruction::Add) {
    const Pattern other = evaluate(operation.getOperand(1), shapes, width, depth + 1);
    if (other.empty()) return {};
    for (auto [result, addend] : zip(lanes, other)) result += addend;
    return lanes;
  }
  const auto* constant = dyn_cast<ConstantInt>(operation.getOperand(1));
  if (!constant || !constant->getValue().isSignedIntN(64)) return {};
  for (std::int64_t& lane : lanes) {
    const auto result = apply(operation.getOpcode(), lane, constant->getSExtValue());
    if (!result || !isInt<32>(static_cast<std::int64_t>(*result))) return {};
    lane = static_cast<std::int64_t>(*result);
  }
  return lanes;
}

}  // namespace

Pattern likely_pattern(const Value* address, const Shapes& shapes, unsigned width) {
  const DataLayout& layout = shapes.control().root().block->getDataLayout();
  const LinearAddress sum = LinearAddress::of(address, layout, /*small_memory=*/true);
  if (!shapes.stride(sum.base).is_uniform()) return {};
  Pattern bytes(width);
  for (const auto& [value, factor] : sum.terms) {
    const Pattern term = evaluate(value, shapes, width, 0);
    if (term.empty()) return {};
    for (auto [total, lane] : zip(bytes, term))
      total = SignExtend64<32>(total + (lane - term.front()) * static_cast<std::uint64_t>(factor));
  }
  return bytes;
}

}  // namespace kl::cpu
