#include "cpu-backend/compiler/passes/scalarise.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cmath>

#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/ir/subroutine.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr std::uint64_t max_unrolled_words = 32;
/// In operations on components.
constexpr std::uint64_t long_calculation = 3000;
/// In components, on average.
constexpr std::uint64_t wide_vector = 6;
/// The most that the vectoriser reads for a lane in one access.
constexpr double record_bytes = 16;
/// The components of such a vector, a `float16` or a `double8`, leave no registers to transpose them in.
constexpr double matrix_bytes = 64;

// Factors on the cost of one operation on a register.
/// One work-item at a time, arithmetic often waits for its own results.
constexpr double dependent_arithmetic_cost = 1.5;
constexpr double transposed_access_cost = 5;
constexpr double spilling_cost = 3;
/// Whole vectors that seem to cost this many times as much need not be tried.
constexpr double sure_ratio = 3;

void expand_block_operation(MemIntrinsic& operation) {
  const auto* length = dyn_cast<ConstantInt>(operation.getLength());
  if (!length || isa<MemMoveInst>(operation)) return;
  auto* copy = dyn_cast<MemCpyInst>(&operation);
  const Align word =
      commonAlignment(std::min(operation.getDestAlign().valueOrOne(), Align(4)), length->getZExtValue());
  const std::uint64_t words = length->getZExtValue() / word.value();
  IRBuilder<> b(&operation);
  IntegerType* type = b.getIntNTy(8 * word.value());
  const Align source = copy ? std::min(copy->getSourceAlign().valueOrOne(), word) : word;
  const auto move_word = [&](Value* index) {
    Value* value =
        copy ? b.CreateAlignedLoad(type, b.CreateInBoundsGEP(type, copy->getRawSource(), index), source,
                                   operation.isVolatile())
             : b.CreateMul(b.CreateZExt(cast<MemSetInst>(operation).getValue(), type),
                           ConstantInt::get(type, APInt::getSplat(type->getBitWidth(), APInt(8, 1))));
    b.CreateAlignedStore(value, b.CreateInBoundsGEP(type, operation.getRawDest(), index), word,
                         operation.isVolatile());
  };
  if (words <= max_unrolled_words) {
    for (std::uint64_t i = 0; i < words; ++i) move_word(b.getInt64(i));
  } else {
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(b.getInt64(words), operation.getIterator());
    b.SetInsertPoint(body);
    move_word(index);
  }
  operation.eraseFromParent();
}

/// LLVM's scalariser leaves casts between vectors of different lengths, and between vectors and scalars.
void expand_bitcast(BitCastInst& cast) {
  const auto count = [](Type* type) {
    return type->isVectorTy() ? llvm::cast<FixedVectorType>(type)->getNumElements() : 1;
  };
  Type* from = cast.getSrcTy();
  Type* to = cast.getDestTy();
  const unsigned from_bits = from->getScalarSizeInBits();
  const unsigned to_bits = to->getScalarSizeInBits();
  if (from_bits == to_bits || std::max(from_bits, to_bits) % std::min(from_bits, to_bits) != 0) return;

  IRBuilder<> b(&cast);
  const auto source = [&](unsigned i) {
    Value* element = from->isVectorTy() ? b.CreateExtractElement(cast.getOperand(0), i) : cast.getOperand(0);
    return b.CreateBitCast(element, b.getIntNTy(from_bits));
  };
  Value* result = PoisonValue::get(to);
  for (unsigned i = 0; i < count(to); ++i) {
    Value* bits = b.getIntN(to_bits, 0);
    if (to_bits < from_bits)
      bits = b.CreateTrunc(b.CreateLShr(source(i * to_bits / from_bits), i * to_bits % from_bits),
                           bits->getType());
    // The fourth element of a 3-vector is poison, which must not spread to its neighbours.
    for (unsigned part = 0, parts = to_bits / from_bits; part < parts; ++part)
      bits = b.CreateOr(b.CreateShl(b.CreateZExt(b.CreateFreeze(source(i * parts + part)), bits->getType()),
                                    part * from_bits),
                        bits);
    bits = b.CreateBitCast(bits, to->getScalarType());
    result = to->isVectorTy() ? b.CreateInsertElement(result, bits, i) : bits;
  }
  cast.replaceAllUsesWith(result);
  cast.eraseFromParent();
}

/// The padding of a 3-vector is stored as zero rather than skipped, so that its store stays one piece.
void fill_padding(StoreInst& store) {
  auto* padded = dyn_cast<ShuffleVectorInst>(store.getValueOperand());
  if (!padded || padded->getShuffleMask().back() != PoisonMaskElem) return;
  Constant* zero = Constant::getNullValue(padded->getType()->getElementType());
  store.setOperand(
      0, IRBuilder<>(&store).CreateInsertElement(padded, zero, padded->getShuffleMask().size() - 1));
}

/// Volatile matters only in memory that another work-item can write.
void drop_needless_volatile(Instruction& instruction) {
  const Value* address = accessed_address(instruction);
  if (!address) return;
  const auto space = static_cast<AddressSpace>(address->getType()->getPointerAddressSpace());
  if (space != AddressSpace::private_memory && space != AddressSpace::constant) return;
  if (auto* load = dyn_cast<LoadInst>(&instruction)) load->setVolatile(false);
  if (auto* store = dyn_cast<StoreInst>(&instruction)) store->setVolatile(false);
}

/// What a kernel's operations cost on its own vectors, and split into scalars.
struct VectorUse {
  double whole = 0;
  double split = 0;
  std::uint64_t components = 0;
  std::uint64_t vectors = 0;
};

void add_vector_use(Function& function, const LaunchContext& context, VectorUse& use) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  auto& [whole, split, components, vectors] = use;
  for (const Instruction& instruction : instructions(function)) {
    const bool accesses =
        isa<LoadInst, StoreInst>(instruction) && getLoadStoreAddressSpace(&instruction) != 0;
    if (!accesses && !instruction.getType()->isFPOrFPVectorTy() && !instruction.getType()->isVectorTy())
      continue;
    if (isa<InsertElementInst, ExtractElementInst>(instruction)) continue;  // round a built-in's components
    Type* type = accesses ? getLoadStoreType(&instruction) : instruction.getType();
    const double bytes = instruction.getDataLayout().getTypeStoreSize(type);
    const double weight = std::pow(assumed_trips, loops.getLoopDepth(instruction.getParent()));
    const double registers = bytes / context.target.traits().vector_bytes;
    whole += weight * std::ceil(registers) * (accesses ? 1 : dependent_arithmetic_cost);
    // Split, each component of a vector comes out of a word or goes into one.
    const double widening = type->isVectorTy() ? std::max(1.0, 32.0 / type->getScalarSizeInBits()) : 1;
    const bool is_transposed = accesses && bytes * widening > record_bytes;
    const double transposition =
        bytes >= matrix_bytes ? transposed_access_cost * spilling_cost : transposed_access_cost;
    split += weight * registers * widening * (is_transposed ? transposition : 1);
    if (const auto* vector = dyn_cast<FixedVectorType>(type); vector && bytes >= record_bytes) {
      components += vector->getNumElements();
      ++vectors;
    }
  }
}

/// Whether the kernel mostly moves vectors that fill a register. Splitting those would cost a transposition
/// for each access, and gain nothing.
bool is_written_in_vectors(const VectorUse& use, const WorkItem& stage, const LaunchContext& context) {
  const auto [whole, split, components, vectors] = use;
  // With no lanes to fill, splitting would leave scalar code.
  if (vectors > 0 && context.lacks_items(stage.grouped)) return true;
  // Each component takes a register, so a long calculation on wide vectors would live in memory.
  const bool spills = components > long_calculation && components >= wide_vector * vectors;
  return whole < split * (spills ? spilling_cost : 1);
}

void split_vectors(Function& function, Optimiser& optimiser) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    if (auto* cast = dyn_cast<BitCastInst>(instruction))
      expand_bitcast(*cast);
    else if (auto* store = dyn_cast<StoreInst>(instruction))
      fill_padding(*store);
  }
  for (Instruction& instruction : instructions(function)) drop_needless_volatile(instruction);
  SmallVector<WeakVH> addresses;
  for (Instruction& instruction : instructions(function))
    if (isa<GetElementPtrInst>(instruction)) addresses.emplace_back(&instruction);
  optimiser.run(function, "scalarizer<load-store>");
  // The addresses of components are in bounds, as the whole vector was. LLVM does not mark them so.
  const SmallPtrSet<Value*, 32> earlier(from_range, addresses);
  for (Instruction& instruction : instructions(function))
    if (auto* address = dyn_cast<GetElementPtrInst>(&instruction);
        address && !earlier.contains(address) && address->hasAllConstantIndices())
      address->setIsInBounds();
}

}  // namespace

void expand_block_operations(Function& function) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function))))
    if (auto* operation = dyn_cast<MemIntrinsic>(instruction)) expand_block_operation(*operation);
}

void scalarise(WorkItem& stage, const LaunchContext& context) {
  const bool needs_lanes = stage.sub_group != 0 || context.bundle != 0 || context.options.vector_width != 0;
  VectorUse use;
  for (Function* function : with_subroutines(*stage.function)) add_vector_use(*function, context, use);
  stage.has_own_vectors = !needs_lanes && use.vectors > 0 && use.whole < sure_ratio * use.split;
  stage.runs_singly = !needs_lanes && context.tactic.mode != Tactic::Mode::lanes &&
                      is_written_in_vectors(use, stage, context);
  if (stage.runs_singly) return;
  stage.runs_singly = (context.tactic.is_scalar() || context.options.vector_width == 1) &&
                      stage.sub_group == 0 && !has_barriers(*stage.function);
  for (Function* function : with_subroutines(*stage.function)) {
    expand_block_operations(*function);
    if (!stage.runs_singly || use.vectors == 0) split_vectors(*function, context.optimiser);
  }
}

}  // namespace kl::cpu
