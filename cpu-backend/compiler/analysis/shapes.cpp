#include "cpu-backend/compiler/analysis/shapes.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "cpu-backend/builtins/sub_group_call.h"
#include "cpu-backend/compiler/program_ir.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

using Kind = Stride::Kind;

/// Small enough that the steps across the widest tile stay far below 2^31.
constexpr std::int64_t max_step = 1 << 16;

Stride stepping(std::int64_t step, bool exact) {
  if (step < -max_step || step > max_step) return Stride::varying();
  return {Kind::constant, exact || step == 0, static_cast<std::int32_t>(step)};
}

Stride meet(Stride a, Stride b) {
  if (a.kind == Kind::unvisited) return b;
  if (b.kind == Kind::unvisited) return a;
  return a.is_varying() || !b.is(a.step) ? Stride::varying() : stepping(a.step, a.exact && b.exact);
}

std::optional<std::int64_t> small_constant(const Value* value) {
  const auto* constant = dyn_cast<ConstantInt>(value);
  if (!constant || !constant->getValue().isSignedIntN(32)) return std::nullopt;
  return constant->getSExtValue();
}

/// Narrower integers wrap too soon for a stride to be of use.
bool can_step(const Type* type) {
  return type->isPointerTy() || type->isIntegerTy(32) || type->isIntegerTy(64);
}

}  // namespace

bool runs_for_each_item(const Instruction& instruction) {
  if (isa<FenceInst>(instruction)) return false;
  if (isa<CallInst>(instruction)) return instruction.mayWriteToMemory();
  return isa<AllocaInst>(instruction) || instruction.isAtomic() || instruction.isVolatile();
}

bool is_issued_lane_by_lane(const Instruction& instruction) {
  const bool is_local_access =
      isa<LoadInst, StoreInst>(instruction) &&
      getLoadStoreAddressSpace(&instruction) == static_cast<unsigned>(AddressSpace::local);
  return runs_for_each_item(instruction) && (instruction.isAtomic() || !is_local_access);
}

Shapes::Shapes(Function& function, ArrayRef<Axis> axes, bool small_memory)
    : layout_(function.getDataLayout()), axes_(axes), small_memory_(small_memory), control_(function) {
  for (unsigned axis = 0; axis < axes.size(); ++axis) {
    for (const auto& [value, step] : axes[axis].steps) strides_[value][axis] = stepping(step, true);
    for (const Value* value : axes[axis].varying) strides_[value][axis] = Stride::varying();
  }

  // Start from "all uniform", and give ground until nothing changes.
  for (bool changed = true; changed;) {
    changed = false;
    for (const ControlTree::Node& node : control_.nodes()) {
      for (const Instruction& instruction : *node.block) {
        if (instruction.getType()->isVoidTy()) continue;
        std::array<Stride, 2> next{};
        for (unsigned axis = 0; axis < axes.size(); ++axis) {
          next[axis] = meet(stride(&instruction, axis), transfer(instruction, axis));
          if (next[axis].step != 0 && !can_step(instruction.getType())) next[axis] = Stride::varying();
        }
        const auto [entry, added] = strides_.try_emplace(&instruction, next);
        changed |= std::exchange(entry->second, next) != next || added;
      }
    }
    control_.classify([this](const Instruction& terminator) { return diverges(terminator); });
  }
}

Stride Shapes::stride(const Value* value, unsigned axis) const {
  if (const auto found = strides_.find(value); found != strides_.end()) return found->second[axis];
  return isa<Instruction>(value) ? Stride{Kind::unvisited} : Stride{};
}

bool Shapes::is_uniform(const Value* value) const {
  return stride(value, 0).is_uniform() && stride(value, 1).is_uniform();
}

bool Shapes::diverges(const Instruction& terminator) const {
  return terminator.getNumSuccessors() > 1 && !is_uniform(terminator.getOperand(0));
}

const Value* Shapes::narrow_index(const GetElementPtrInst& address, const Value* index) const {
  const Value* narrow = nullptr;
  const bool extended = match(index, m_ZExtOrSExt(m_Value(narrow))) && narrow->getType()->isIntegerTy(32);
  return extended && small_memory_ && address.isInBounds() ? narrow : index;
}

Stride Shapes::transfer(const Instruction& instruction, unsigned axis) const {
  if (sub_group_operation(instruction)) return of_sub_group_call(instruction, axis);
  if (runs_for_each_item(instruction)) return Stride::varying();
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) return of_phi(*phi, axis);
  if (all_of(instruction.operands(), [&](const Value* v) { return stride(v, axis).is_uniform(); })) return {};
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) return of_address(*address, axis);
  if (const auto* cast = dyn_cast<CastInst>(&instruction)) return of_cast(*cast, axis);
  if (const auto* operation = dyn_cast<BinaryOperator>(&instruction)) return of_arithmetic(*operation, axis);
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) return of_comparison(*comparison, axis);
  if (isa<FreezeInst>(instruction)) {
    const Stride frozen = stride(instruction.getOperand(0), axis);
    return frozen.is_varying() ? frozen : stepping(frozen.step, false);
  }
  if (isa<SelectInst>(instruction) && stride(instruction.getOperand(0), axis).is_uniform())
    return meet(stride(instruction.getOperand(1), axis), stride(instruction.getOperand(2), axis));
  return Stride::varying();
}

Stride Shapes::of_sub_group_call(const Instruction& call, unsigned axis) const {
  const unsigned span = axes_[axis].span;
  if (span == 1) return {};
  if (axes_[axis].crosses_sub_groups) return Stride::varying();
  const auto is_shared = [&](unsigned operand) {
    return stride(call.getOperand(operand), axis).is_uniform();
  };
  // The most neighbours that are sure to get the same result.
  std::uint64_t alike = sub_group_size_at(call);
  switch (sub_group_operation(call).value()) {
    case SubGroupOperation::shuffle:
      if (is_shared(0)) return {};
      if (!is_shared(1)) alike = 1;
      break;
    case SubGroupOperation::reduce:
      alike = std::min<std::uint64_t>(alike, small_constant(call.getOperand(2)).value_or(1));
      break;
    case SubGroupOperation::scan:
      alike = 1;
      break;
    default:
      break;
  }
  return span <= alike ? Stride{} : Stride::varying();
}

Stride Shapes::of_phi(const PHINode& phi, unsigned axis) const {
  if (control_[phi.getParent()].divergent_join) return Stride::varying();
  Stride result{Kind::unvisited};
  for (const Value* incoming : phi.incoming_values())
    if (!isa<UndefValue>(incoming)) result = meet(result, stride(incoming, axis));
  return result.kind == Kind::unvisited ? Stride{} : result;
}

Stride Shapes::of_address(const GetElementPtrInst& address, unsigned axis) const {
  const Stride base = stride(address.getPointerOperand(), axis);
  if (base.is_varying()) return base;
  std::int64_t step = base.step;
  for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
    if (index.isStruct()) continue;
    const Value* narrow = narrow_index(address, index.getOperand());
    const Stride offset = stride(narrow, axis);
    const bool extends_itself = narrow == index.getOperand() && !narrow->getType()->isIntegerTy(64);
    if (offset.is_varying() || (extends_itself && !offset.is_uniform())) return Stride::varying();
    step += offset.step * static_cast<std::int64_t>(index.getSequentialElementStride(layout_));
  }
  return stepping(step, false);
}

Stride Shapes::of_cast(const CastInst& cast, unsigned axis) const {
  const Value* source = cast.getOperand(0);
  const Stride from = stride(source, axis);
  if (from.is_varying()) return from;
  switch (cast.getOpcode()) {
    case Instruction::ZExt:
    case Instruction::SExt: {
      // Values that are all non-negative lie too close together to have wrapped.
      const bool is_signed = isa<SExtInst>(cast);
      const bool keeps_steps =
          (is_signed ? from.exact : cast.hasNonNeg()) || isKnownNonNegative(source, layout_);
      return keeps_steps ? stepping(from.step, true) : Stride::varying();
    }
    case Instruction::Trunc:
      return stepping(from.step, from.exact && cast.hasNoSignedWrap());
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::AddrSpaceCast:
      return layout_.getTypeSizeInBits(source->getType()) == 64 ? stepping(from.step, false)
                                                                : Stride::varying();
    default:
      return Stride::varying();
  }
}

Stride Shapes::of_arithmetic(const BinaryOperator& operation, unsigned axis) const {
  const Stride a = stride(operation.getOperand(0), axis);
  const Stride b = stride(operation.getOperand(1), axis);
  if (a.is_varying() || b.is_varying()) return Stride::varying();
  const bool disjoint = match(&operation, m_DisjointOr(m_Value(), m_Value()));
  const bool exact = a.exact && b.exact &&
                     (disjoint || (isa<OverflowingBinaryOperator>(operation) && operation.hasNoSignedWrap()));
  const auto constant = small_constant(operation.getOperand(1));
  if (disjoint || operation.getOpcode() == Instruction::Add) return stepping(a.step + b.step, exact);
  if (operation.getOpcode() == Instruction::Sub) return stepping(a.step - b.step, exact);
  if (!constant) return Stride::varying();
  // Bits below the step's lowest are the same in all lanes.
  if (operation.getOpcode() == Instruction::And && *constant >= 0 && *constant < (a.step & -a.step))
    return {};
  switch (operation.getOpcode()) {
    case Instruction::Mul:
      return stepping(a.step * *constant, exact);
    case Instruction::Shl:
      return *constant >= 0 && *constant < 31 ? stepping(a.step * (std::int64_t{1} << *constant), exact)
                                              : Stride::varying();
    case Instruction::Xor:
      if (*constant == -1) return stepping(-a.step, a.exact);
      [[fallthrough]];
    default:
      return of_low_bits(operation, axis);
  }
}

/// When the first work-item's value is aligned, the others differ from it in their low bits alone. An
/// operation with a constant may then keep all of those bits, or none.
Stride Shapes::of_low_bits(const BinaryOperator& operation, unsigned axis) const {
  const Value* source = operation.getOperand(0);
  const std::int64_t step = stride(source, axis).step;
  const unsigned bits = lane_bits(source, axis).value_or(0);
  if (bits == 0) return Stride::varying();
  const std::int64_t constant = *small_constant(operation.getOperand(1));
  // Bit by bit, what lies below the step's lowest is the same for all.
  const unsigned shared_bits = operation.isBitwiseLogicOp() ? llvm::countr_zero<std::uint64_t>(step) : 0;
  const auto low = maskTrailingOnes<std::uint64_t>(bits) & maskTrailingZeros<std::uint64_t>(shared_bits);
  const bool none = (constant & low) == 0;
  const bool all = (constant & low) == low;
  const Stride kept = stepping(step, true);
  switch (operation.getOpcode()) {
    case Instruction::And:
      if (none) return {};
      return all ? kept : Stride::varying();
    case Instruction::Or:
      return none ? kept : Stride::varying();
    case Instruction::Xor:  // LLVM's spelling of `n - 1 - i`, when n is a power of two
      if (none) return kept;
      return all ? stepping(-step, true) : Stride::varying();
    case Instruction::LShr:
    case Instruction::AShr:
      return constant >= bits ? Stride{} : Stride::varying();
    case Instruction::UDiv:
      return none ? Stride{} : Stride::varying();
    case Instruction::URem:
      return none ? kept : Stride::varying();
    default:
      return Stride::varying();
  }
}

/// Aligned work-items all lie on one side of an aligned limit.
Stride Shapes::of_comparison(const ICmpInst& comparison, unsigned axis) const {
  const bool swapped = stride(comparison.getOperand(0), axis).is_uniform();
  const Value* limit = comparison.getOperand(!swapped);
  const auto predicate = swapped ? comparison.getSwappedPredicate() : comparison.getPredicate();
  const auto bits = lane_bits(comparison.getOperand(swapped), axis);
  if (!bits || comparison.isEquality() || !limit->getType()->isIntegerTy() ||
      !stride(limit, axis).is_uniform())
    return Stride::varying();
  const bool excludes_limit = ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate);
  const unsigned aligned =
      excludes_limit ? zero_bits(limit, axis) : computeKnownBits(limit, layout_).countMinTrailingOnes();
  return aligned >= *bits ? Stride{} : Stride::varying();
}

std::optional<unsigned> Shapes::lane_bits(const Value* value, unsigned axis) const {
  const std::int64_t step = stride(value, axis).step;
  if (step <= 0) return std::nullopt;
  const unsigned bits = Log2_64_Ceil(step * axes_[axis].span);
  return zero_bits(value, axis) >= bits ? std::optional(bits) : std::nullopt;
}

unsigned Shapes::zero_bits(const Value* value, unsigned axis) const {
  SmallVector<const Value*> path;
  return zero_bits(value, axis, path);
}

unsigned Shapes::zero_bits(const Value* value, unsigned axis, SmallVectorImpl<const Value*>& path) const {
  constexpr unsigned plenty = 30;
  constexpr unsigned max_depth = 10;
  const Axis& along = axes_[axis];
  if (!value->getType()->isIntegerTy()) return 0;
  if (value == along.aligned || (!along.steps.empty() && value == along.steps.front().first))
    return Log2_32(along.span);
  // Round a loop, by induction: no step below yields fewer zeros than the least that it is given.
  if (is_contained(path, value)) return plenty;
  const auto* instruction = dyn_cast<Instruction>(value);
  const bool is_leaf =
      !instruction || path.size() > max_depth || !isa<BinaryOperator, CastInst, PHINode>(instruction);
  const auto known = [&] {
    return stride(value, axis).is_uniform()
               ? std::min(plenty, computeKnownBits(value, layout_).countMinTrailingZeros())
               : 0;
  };
  if (is_leaf) return known();
  path.push_back(value);
  const scope_exit leave([&] { path.pop_back(); });
  const auto of = [&](unsigned operand) { return zero_bits(instruction->getOperand(operand), axis, path); };
  switch (instruction->getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Or:
      return std::min(of(0), of(1));
    case Instruction::PHI:
      return instruction->getNumOperands() > 2 ? known()
                                               : std::min(of(0), of(instruction->getNumOperands() - 1));
    case Instruction::Mul:
      return std::min(plenty, of(0) + of(1));
    case Instruction::Shl:
      return std::min<std::uint64_t>(plenty,
                                     of(0) + (small_constant(instruction->getOperand(1)).value_or(0) & 63));
    case Instruction::And:
      return std::max(of(0), of(1));
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::Trunc:
      return of(0);
    default:
      return known();
  }
}

}  // namespace kl::cpu
