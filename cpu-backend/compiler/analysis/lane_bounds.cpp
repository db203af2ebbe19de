#include "cpu-backend/compiler/analysis/lane_bounds.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

/// With these, no position in a work-group takes a line near 2^31.
constexpr unsigned max_constant_bits = 12;
constexpr std::int64_t max_line = 1 << 14;
/// Of the calculation of a limit, which is repeated outside the region.
constexpr unsigned max_bound_depth = 6;

class BoundFinder {
public:
  BoundFinder(const Function& region, const Value& position) : region_(region), position_(position) {}

  /// A bound that holds wherever `condition` has the value `truth`.
  std::optional<LaneBound> implied_by(Value* condition, bool truth) const {
    Value* a = nullptr;
    Value* b = nullptr;
    if (truth ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
              : match(condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
      const auto first = implied_by(a, truth);
      return first ? first : implied_by(b, truth);
    }
    const auto* comparison = dyn_cast<ICmpInst>(condition);
    if (!comparison) return std::nullopt;
    const auto predicate = truth ? comparison->getPredicate() : comparison->getInversePredicate();
    a = comparison->getOperand(0);
    b = comparison->getOperand(1);
    const auto direct = below(a, predicate, b);
    return direct ? direct : below(b, ICmpInst::getSwappedPredicate(predicate), a);
  }

private:
  std::optional<LaneBound> below(const Value* value, ICmpInst::Predicate predicate, Value* limit) const {
    const bool inclusive = ICmpInst::isLE(predicate) || predicate == ICmpInst::ICMP_EQ;
    if (!(inclusive || ICmpInst::isLT(predicate)) || !limit->getType()->isIntegerTy() ||
        limit->getType()->getIntegerBitWidth() > 64 || !is_known_early(limit, 0))
      return std::nullopt;
    auto bound = as_line(value);
    if (!bound) return std::nullopt;
    bound->offset -= inclusive;
    bound->limit = limit;
    bound->is_signed = ICmpInst::isSigned(predicate);
    return bound;
  }

  /// Only small, positive steps and offsets are taken, so the value is the same signed or unsigned.
  std::optional<LaneBound> as_line(const Value* value) const {
    if (value == &position_) return LaneBound{};
    const Value* inner = nullptr;
    const APInt* constant = nullptr;
    if (match(value, m_ZExtOrSExt(m_Value(inner)))) return as_line(inner);
    if (!match(value, m_BinOp(m_Value(inner), m_APInt(constant))) || constant->uge(1 << max_constant_bits))
      return std::nullopt;
    auto line = as_line(inner);
    if (!line) return std::nullopt;
    std::int64_t factor = 1;
    if (match(value, m_AddLike(m_Value(), m_Value())))
      line->offset += constant->getSExtValue();
    else if (match(value, m_Mul(m_Value(), m_Value())))
      factor = constant->getSExtValue();
    else if (match(value, m_Shl(m_Value(), m_Value())) && constant->ult(max_constant_bits))
      factor = std::int64_t{1} << constant->getZExtValue();
    else
      return std::nullopt;
    line->step *= factor;
    line->offset *= factor;
    return factor > 0 && line->step + line->offset < max_line ? line : std::nullopt;
  }

  /// The frame's values do not change while a region runs.
  bool is_known_early(const Value* value, unsigned depth) const {
    if (isa<Argument>(value)) return value != &position_ && value != parameter(region_, Param::private_slot);
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return isa<ConstantInt>(value);
    if (const auto* load = dyn_cast<LoadInst>(value))
      return load->getPointerOperand()->stripInBoundsConstantOffsets() == parameter(region_, Param::frame) &&
             is_known_early(load->getPointerOperand(), depth + 1);
    return depth < max_bound_depth && !isa<PHINode, CallInst>(value) &&
           isSafeToSpeculativelyExecute(instruction) &&
           all_of(
               instruction->operands(),
               [&](const Value* operand) { return is_known_early(operand, depth + 1); });
  }

  const Function& region_;
  const Value& position_;
};

bool does_own_work(const BasicBlock& block, const Shapes& shapes) {
  return any_of(block, [&](const Instruction& instruction) {
    if (!instruction.mayWriteToMemory()) return false;
    const bool same_for_all =
        !runs_for_each_item(instruction) && shapes.control().is_convergent(&block) &&
        all_of(instruction.operands(), [&](const Value* v) { return shapes.is_uniform(v); });
    return !same_for_all;
  });
}

}  // namespace

std::vector<LaneBound> find_lane_bounds(const Function& region, const Value& position, const Shapes& shapes) {
  const BoundFinder finder(region, position);
  std::vector<LaneBound> bounds;
  SetVector<const BasicBlock*> unbounded;
  unbounded.insert(&region.front());
  for (unsigned i = 0; i < unbounded.size(); ++i) {
    if (does_own_work(*unbounded[i], shapes)) return {};
    const Instruction& terminator = *unbounded[i]->getTerminator();
    for (unsigned way = 0; way < terminator.getNumSuccessors(); ++way) {
      const auto bound =
          shapes.diverges(terminator) ? finder.implied_by(terminator.getOperand(0), way == 0) : std::nullopt;
      if (bound)
        bounds.push_back(*bound);
      else
        unbounded.insert(terminator.getSuccessor(way));
    }
  }
  return bounds;
}

}  // namespace kl::cpu
