#include "cpu-backend/compiler/analysis/addresses.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

constexpr unsigned max_depth = 10;
constexpr unsigned max_guesses = 64;
constexpr std::int64_t max_guessed_step = 4096;
constexpr std::uint64_t usual_width = 16;
constexpr const char* step_note = "kl.likely_step";

struct Sum {
  bool modular = false;
  std::map<const Value*, std::uint64_t> terms;
  std::uint64_t constant = 0;

  void add(const Value* value, std::uint64_t factor, unsigned depth = 0) {
    const Value* a = nullptr;
    const Value* b = nullptr;
    const APInt* c = nullptr;
    const unsigned bits = value->getType()->getScalarSizeInBits();
    const auto* wrapping = dyn_cast<OverflowingBinaryOperator>(value);
    const bool extends_exactly = modular || !wrapping || wrapping->hasNoSignedWrap();
    const bool open = depth < max_depth && (bits == 64 || (bits == 32 && extends_exactly));
    const bool casts = modular ? match(value, m_CombineOr(m_ZExtOrSExt(m_Value(a)), m_Trunc(m_Value(a))))
                               : match(value, m_SExtLike(m_Value(a)));
    if (bits <= 64 && match(value, m_APInt(c))) {
      constant += factor * c->getSExtValue();
    } else if (open && casts && a->getType()->getScalarSizeInBits() >= 32) {
      add(a, factor, depth + 1);
    } else if (open && match(value, m_AddLike(m_Value(a), m_Value(b)))) {
      add(a, factor, depth + 1);
      add(b, factor, depth + 1);
    } else if (open && match(value, m_Sub(m_Value(a), m_Value(b)))) {
      add(a, factor, depth + 1);
      add(b, -factor, depth + 1);
    } else if (open && match(value, m_Mul(m_Value(a), m_APInt(c)))) {
      add(a, factor * c->getSExtValue(), depth + 1);
    } else if (open && match(value, m_Shl(m_Value(a), m_APInt(c))) && c->ult(31)) {
      add(a, factor << c->getZExtValue(), depth + 1);
    } else {
      terms[value] += factor;
    }
  }
};

bool is_affine(const Value* value, const Shapes& shapes, unsigned depth) {
  if (!shapes.stride(value).is_varying()) return true;
  const auto* operation = dyn_cast<Instruction>(value);
  if (!operation) return false;
  const bool cheap = isa<GetElementPtrInst, ZExtInst, SExtInst, TruncInst>(operation) ||
                     is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl},
                                  operation->getOpcode()) ||
                     match(operation, m_DisjointOr(m_Value(), m_Value()));
  return cheap && depth < max_depth &&
         all_of(
             operation->operands(),
             [&](const Value* operand) { return is_affine(operand, shapes, depth + 1); });
}

/// Whether `mask` is written like one that clears low bits, such as `-n` or `~(n - 1)`.
bool clears_low_bits(const Value* mask) {
  const APInt* constant = nullptr;
  if (match(mask, m_APInt(constant))) return !(*constant)[0];
  return match(mask, m_Neg(m_Value())) || match(mask, m_Shl(m_Value(), m_Value())) ||
         (match(mask, m_Not(m_Value())) && !match(mask, m_Not(m_Shl(m_Value(), m_Value()))));
}

bool cuts_lane_bits(const APInt& mask) {
  constexpr unsigned lane_bits = 3;
  return mask.countr_zero() < lane_bits && mask.countr_one() < lane_bits;
}

class Guesser {
public:
  using Guess = std::optional<std::int64_t>;

  /// With `runs`, a step need only hold within short runs of lanes, which are noted there.
  explicit Guesser(const Shapes& shapes, Runs* runs = nullptr) : shapes_(shapes), runs_(runs) {}

  Guess guess(const Value* value) {
    if (const Stride stride = shapes_.stride(value); !stride.is_varying()) return stride.step;
    if (const auto [known, added] = guesses_.try_emplace(value); !added) return known->second;
    if (guesses_.size() > max_guesses || !isa<Instruction>(value)) return std::nullopt;
    Guess result = of(*cast<Instruction>(value));
    if (result && std::abs(*result) > max_guessed_step) result.reset();
    return guesses_[value] = result;
  }

private:
  Guess of(const Instruction& operation) {
    if (const auto* address = dyn_cast<GetElementPtrInst>(&operation)) return of_address(*address);
    if (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(operation))
      return operation.getOperand(0)->getType()->isIntegerTy(1) ? 0 : guess(operation.getOperand(0));
    const auto steady = [&](const Value* operand) { return guess(operand) == 0; };
    if (isa<SelectInst, CmpInst, IntrinsicInst>(operation) && all_of(operation.operands(), steady)) return 0;
    // A test for an edge comes out the same throughout most vectors.
    if (isa<ICmpInst>(operation) && steady(operation.getOperand(1)) && guess(operation.getOperand(0)))
      return 0;
    if (isa<SelectInst>(operation)) return moving({operation.getOperand(1), operation.getOperand(2)});
    if (isa<MinMaxIntrinsic, SaturatingInst>(operation))
      return moving({operation.getOperand(0), operation.getOperand(1)});
    if (const auto* phi = dyn_cast<PHINode>(&operation)) return of_phi(*phi);
    if (const auto* load = dyn_cast<LoadInst>(&operation)) return of_load(*load);
    if (!isa<BinaryOperator>(operation)) return std::nullopt;

    const Guess a = guess(operation.getOperand(0));
    const Guess b = guess(operation.getOperand(1));
    if (!a || !b) return std::nullopt;
    const APInt* constant = nullptr;
    const bool small = match(operation.getOperand(1), m_APInt(constant)) && constant->isSignedIntN(16);
    // Dividing by less than a vector spans changes the result within every vector.
    const std::uint64_t span = usual_width * std::max<std::int64_t>(1, std::abs(*a));
    const bool coarse =
        *b == 0 && (runs_ || !small || constant->uge(operation.isShift() ? Log2_64_Ceil(span) : span));
    if (runs_ && (*a == 0) != (*b == 0)) note_runs(operation, std::abs(*a + *b));
    switch (operation.getOpcode()) {
      case Instruction::Xor:
        if (constant && constant->isMask()) return -*a;
        [[fallthrough]];
      case Instruction::Add:
      case Instruction::Or:
        return *a + *b;
      case Instruction::Sub:
        return *a - *b;
      case Instruction::Mul:
        if (small) return *a * constant->getSExtValue();
        return *a == 0 && *b == 0 ? Guess(0) : std::nullopt;
      case Instruction::Shl:
        if (small && constant->ult(16)) return *a * (1 << constant->getZExtValue());
        return *a == 0 && *b == 0 ? Guess(0) : std::nullopt;
      case Instruction::And:
        if (*a != 0 && *b != 0) return std::nullopt;
        // A mask that cuts through a vector's own bits gives neither one value nor a run.
        if (!runs_ && constant && std::abs(*a) == 1 && cuts_lane_bits(*constant)) return std::nullopt;
        if (constant && *a > 0 &&
            std::cmp_equal(constant->countr_zero(), llvm::countr_zero<std::uint64_t>(*a)))
          return a;
        return clears_low_bits(operation.getOperand(*b == 0)) ? 0 : *a + *b;
      case Instruction::URem:
      case Instruction::SRem:
        return coarse ? a : std::nullopt;
      default:  // divisions and right shifts
        return coarse ? Guess(0) : std::nullopt;
    }
  }

  /// Notes for how many lanes `operation` keeps to one step, when one operand has `step` and the other none.
  void note_runs(const Instruction& operation, std::uint64_t step) {
    const bool shifts_right = is_contained({Instruction::LShr, Instruction::AShr}, operation.getOpcode());
    const bool masks = is_contained({Instruction::And, Instruction::Xor}, operation.getOpcode());
    if (!shifts_right && !masks && !operation.isIntDivRem()) return;
    const APInt* constant = nullptr;
    if (!match(operation.getOperand(1), m_APInt(constant))) {
      runs_->may_be_shorter = true;
      return;
    }
    if (const std::uint64_t row = constant->getLimitedValue() / step;
        operation.isIntDivRem() && (runs_->row == 0 || row < runs_->row))
      runs_->row = row;
    std::uint64_t bits = constant->countr_zero();
    if (shifts_right) bits = constant->getLimitedValue();
    if (masks && bits == 0) bits = constant->countr_one();
    if (bits < Log2_32(Runs::longest * max_guessed_step))
      runs_->length = std::min<unsigned>(runs_->length, llvm::bit_floor((std::uint64_t{1} << bits) / step));
  }

  /// A loop's variable keeps the step that it starts with, if each turn seems to keep it.
  Guess of_phi(const PHINode& phi) {
    const Loop* loop = shapes_.control()[phi.getParent()].loop;
    if (!loop) return moving(SmallVector<const Value*>(phi.operands()));
    const Guess start = guesses_[&phi] = guess(phi.getIncomingValueForBlock(loop->getLoopPreheader()));
    return guess(phi.getIncomingValueForBlock(loop->getLoopLatch())) == start ? start : std::nullopt;
  }

  Guess of_load(const LoadInst& load) {
    if (const MDNode* note = load.getMetadata(step_note))
      return mdconst::extract<ConstantInt>(note->getOperand(0))->getSExtValue();
    return guess(load.getPointerOperand()) == 0 ? Guess(0) : std::nullopt;
  }

  Guess of_address(const GetElementPtrInst& address) {
    Guess total = guess(address.getPointerOperand());
    for (auto index = gep_type_begin(address); total && index != gep_type_end(address); ++index) {
      if (index.isStruct()) continue;
      const Guess step = guess(index.getOperand());
      if (!step) return std::nullopt;
      *total += *step * static_cast<std::int64_t>(index.getSequentialElementStride(address.getDataLayout()));
    }
    return total;
  }

  /// Of several choices, the one that moves is the rule and the others are its edge cases.
  Guess moving(ArrayRef<const Value*> choices) {
    Guess result = 0;
    for (const Value* choice : choices) {
      const Guess step = guess(choice);
      if (!step) return std::nullopt;
      if (*result <= 0 && *step != 0) result = step;
    }
    return result == 0 && choices.size() > 1 ? std::nullopt : result;
  }

  const Shapes& shapes_;
  Runs* runs_;
  DenseMap<const Value*, Guess> guesses_;
};

}  // namespace

LinearAddress LinearAddress::of(const Value* address, const DataLayout& layout, bool small_memory) {
  Sum sum{.modular = small_memory};
  while (const auto* step = dyn_cast<GEPOperator>(address)) {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    if (!step->collectOffset(layout, 64, indices, constant)) break;
    sum.constant += constant.getZExtValue();
    for (const auto& [index, scale] : indices) sum.add(index, scale.getZExtValue());
    address = step->getPointerOperand();
  }
  const auto reduce = [&](std::uint64_t n) { return SignExtend64(n, small_memory ? 32 : 64); };
  LinearAddress result{.base = address, .offset = reduce(sum.constant)};
  for (const auto& [value, factor] : sum.terms)
    if (reduce(factor) != 0) result.terms.emplace_back(value, reduce(factor));
  return result;
}

Value* LinearAddress::emit_low_word(IRBuilderBase& b) const {
  Value* sum = nullptr;
  for (const auto& [value, factor] : terms) {
    Value* term = b.CreateSExtOrTrunc(const_cast<Value*>(value), b.getInt32Ty());
    if (factor != 1) term = b.CreateMul(term, b.getInt32(Lo_32(factor)));
    sum = sum ? b.CreateAdd(sum, term) : term;
  }
  Value* constant = b.getInt32(Lo_32(offset));
  if (!sum) return constant;
  return offset == 0 ? sum : b.CreateAdd(sum, constant);
}

Value* offset_from_base(IRBuilderBase& b, Value* address) {
  auto* step = dyn_cast<GetElementPtrInst>(address);
  if (!step) return b.getInt64(0);
  Value* earlier = offset_from_base(b, step->getPointerOperand());
  return b.CreateAdd(earlier, emitGEPOffset(&b, step->getDataLayout(), step, /*NoAssumptions=*/true));
}

bool is_affine(const Value* value, const Shapes& shapes) {
  return is_affine(value, shapes, 0);
}

std::optional<LookUp> find_look_up(const Instruction& load, const Shapes& shapes, unsigned max_words) {
  constexpr std::uint64_t word = 4;
  const DataLayout& layout = load.getDataLayout();
  const auto* address = dyn_cast<GetElementPtrInst>(getLoadStorePointerOperand(&load));
  const std::uint64_t size = layout.getTypeStoreSize(getLoadStoreType(&load));
  if (!isa<LoadInst>(load) || !address || address->getNumIndices() != 1 || size > word ||
      !shapes.stride(address->getPointerOperand()).is_uniform())
    return std::nullopt;
  const std::uint64_t stride = layout.getTypeAllocSize(address->getSourceElementType());
  const Value* index = address->getOperand(1);
  if (stride == 0 || !index->getType()->isIntegerTy(64)) return std::nullopt;
  const KnownBits known = computeKnownBits(index, layout);
  if (MinAlign(stride, word) << std::min(known.countMinTrailingZeros(), 2U) < size) return std::nullopt;

  const std::uint64_t last =
      std::min(known.getMaxValue().getZExtValue(),
               computeConstantRange(index, /*ForSigned=*/false).getUnsignedMax().getZExtValue());
  std::uint64_t bytes = SaturatingMultiplyAdd(last, stride, size);
  if (const auto* variable = dyn_cast<GlobalVariable>(address->getPointerOperand());
      variable && variable->hasDefinitiveInitializer())
    bytes = std::min<std::uint64_t>(bytes, layout.getTypeAllocSize(variable->getValueType()));
  if (bytes == 0 || bytes > max_words * word) return std::nullopt;
  return LookUp{address, bytes};
}

void note_likely_step(Instruction& load, std::int64_t step) {
  LLVMContext& context = load.getContext();
  load.setMetadata(
      step_note,
      MDNode::get(context, ConstantAsMetadata::get(ConstantInt::getSigned(Type::getInt64Ty(context), step))));
}

std::optional<std::int64_t> likely_step(const Value* address, const Shapes& shapes) {
  return Guesser(shapes).guess(address);
}

std::optional<Runs> likely_runs(const Value* address, const Shapes& shapes) {
  Runs runs;
  const auto step = Guesser(shapes, &runs).guess(address);
  if (!step || (runs.length < 2 && runs.row == 0)) return std::nullopt;
  runs.step = *step;
  return runs;
}

}  // namespace kl::cpu
