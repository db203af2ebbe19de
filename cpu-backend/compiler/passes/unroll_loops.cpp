#include "cpu-backend/compiler/passes/unroll_loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/analysis/footprint.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"
#include "cpu-backend/compiler/passes/unrolling.h"

using namespace llvm;

namespace kl::cpu {
namespace {

// In instructions after unrolling.
constexpr std::uint64_t modest_loop_size = 1500;
constexpr std::uint64_t private_array_loop_size = 3000;
constexpr std::uint64_t row_walk_size = 60;

/// Whether `object` could become registers. Only a function on its way to being a subroutine has internal
/// linkage, and its pointer parameters become arrays of its own.
bool is_small_array(const Value& object) {
  constexpr std::uint64_t max_register_array = 512;
  if (const auto* parameter = dyn_cast<Argument>(&object))
    return parameter->getParent()->hasLocalLinkage() && may_be_private(*parameter->getType());
  const auto* array = dyn_cast<AllocaInst>(&object);
  return array && *array->getAllocationSize(array->getDataLayout()) <= max_register_array;
}

/// Whether `value` depends on what only a launch knows, or on the contents of `array` itself.
bool depends_on_data(const Value* value, const Value* array, SmallPtrSetImpl<const Value*>& seen) {
  if (isa<Constant>(value) || !seen.insert(value).second) return false;
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return !value->getType()->isPointerTy();
  if (const auto* load = dyn_cast<LoadInst>(instruction)) {
    const Value* source = getUnderlyingObject(load->getPointerOperand(), 0);
    if (source == array || (isa<Argument>(source) && !may_be_private(*source->getType()))) return true;
  }
  return any_of(instruction->operands(), [&](const Value* v) { return depends_on_data(v, array, seen); });
}

/// Whether `type` is an array, or a struct that is little else.
bool is_mostly_array(Type* type, const DataLayout& layout) {
  const auto is_most = [&](Type* member) {
    return member->isArrayTy() && 8 * layout.getTypeAllocSize(member) >= 7 * layout.getTypeAllocSize(type);
  };
  return type->isArrayTy() || any_of(type->subtypes(), is_most);
}

/// Whether some index into an array stays variable however much is unrolled, as in a shuffle. A struct's
/// other members may still gain.
bool stays_in_memory(const Value& object) {
  const auto* array = dyn_cast<AllocaInst>(&object);
  if (!array || !is_mostly_array(array->getAllocatedType(), array->getDataLayout())) return false;
  SmallPtrSet<const Value*, 16> seen{array};
  return any_of(array->users(), [&](const User* user) {
    return isa<GetElementPtrInst>(user) && depends_on_data(user, array, seen);
  });
}

/// Whether an index into a private array would become a constant, judging by its being a recurrence.
bool indexes_private_array(const Loop& loop, ScalarEvolution& evolution) {
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      Value* address = accessed_address(instruction);
      const Value* object = address ? getUnderlyingObject(address, 0) : nullptr;
      if (!object || !is_small_array(*object)) continue;
      const SCEV* offset = evolution.removePointerBase(evolution.getSCEV(address));
      if (!evolution.isLoopInvariant(offset, &loop) && !SCEVExprContains(offset, IsaPred<SCEVUnknown>) &&
          !stays_in_memory(*object))
        return true;
    }
  }
  return false;
}

/// Whether the loops inside `loop` can be unrolled without it, and leave so few indices that move with its
/// own counter that it would hardly miss them, as in a long multiplication. `size` is that of all of them
/// unrolled.
bool hardly_indexes_itself(const Loop& loop, std::uint64_t size, LoopAnalyses& a) {
  constexpr std::uint64_t instructions_per_index = 32;
  const auto moves = [&](const SCEV* part) {
    const auto* recurrence = dyn_cast<SCEVAddRecExpr>(part);
    return recurrence ? recurrence->getLoop() == &loop
                      : isa<SCEVUnknown>(part) && !a.evolution.isLoopInvariant(part, &loop);
  };
  std::uint64_t indices = 0;
  for (const BasicBlock* block : loop.blocks()) {
    std::uint64_t repeats = 1;
    for (const Loop* inner = a.loops.getLoopFor(block); inner != &loop; inner = inner->getParentLoop())
      repeats *= a.evolution.getSmallConstantTripCount(inner);
    if (repeats == 0) return false;
    for (const Instruction& instruction : *block) {
      Value* address = accessed_address(instruction);
      const Value* object = address ? getUnderlyingObject(address, 0) : nullptr;
      if (!object || !is_small_array(*object) || !SCEVExprContains(a.evolution.getSCEV(address), moves))
        continue;
      // A subroutine's parameters cannot be indexed at all.
      if (isa<Argument>(object)) return false;
      indices += repeats;
    }
  }
  return indices > 0 &&
         indices * instructions_per_index < size / a.evolution.getSmallConstantTripCount(&loop);
}

/// The size of `loop` once it is unrolled, or 0 if it should stay.
std::uint64_t size_if_unrolled(const Loop& loop, ScalarEvolution& evolution) {
  const std::uint64_t size = unrolled_size(loop, loop, evolution);
  if (size == 0 || has_barriers(loop) || evolution.getSmallConstantTripCount(&loop) == 0) return 0;
  // An inner count that varies was taken at its most, and a branch that it ends is hard to predict.
  const bool is_ragged =
      any_of(loop, [&](const Loop* inner) { return evolution.getSmallConstantTripCount(inner) == 0; });
  const bool goes = size <= (is_ragged ? 2 : 1) * short_loop_size ||
                    (size <= private_array_loop_size && indexes_private_array(loop, evolution));
  return goes ? size : 0;
}

/// Whether much of `loop` takes the bits of its own counter apart, which would leave constants. Sums and
/// products of it cost next to nothing anyway.
bool folds_well(const Loop& loop) {
  constexpr unsigned least_share = 16;
  SmallSetVector<const Value*, 16> folded;
  for (const PHINode& phi : loop.getHeader()->phis())
    if (SmallPtrSet<const Value*, 8> seen; follows_from_counters(&phi, loop, seen)) folded.insert(&phi);
  for (unsigned next = 0; next < folded.size(); ++next)
    for (const User* user : folded[next]->users())
      if (SmallPtrSet<const Value*, 8> seen; follows_from_counters(user, loop, seen)) folded.insert(user);
  const auto picks_bits = [](const Value* value) {
    const auto* operation = dyn_cast<BinaryOperator>(value);
    return operation && !isa<OverflowingBinaryOperator>(operation);
  };
  return std::cmp_greater_equal(count_if(folded, picks_bits) * least_share, body_size(loop));
}

/// Marks the loops that should go, and says whether there were any.
bool mark_short_loops(Function& item) {
  LoopAnalyses analyses(item);
  bool marked = false;
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    const std::uint64_t size = size_if_unrolled(*loop, analyses.evolution);
    const bool goes = size != 0 && (size <= modest_loop_size ||
                                    !hardly_indexes_itself(*loop, size, analyses) || folds_well(*loop));
    mark_for_unroller(*loop, goes ? "llvm.loop.unroll.full" : "llvm.loop.unroll.disable");
    marked |= goes;
  }
  return marked;
}

}  // namespace

void unroll_short_loops(WorkItem& stage, const LaunchContext& context) {
  for (Function* function : with_subroutines(*stage.function))
    unroll_short_loops(*function, context.optimiser);
}

void unroll_short_loops(Function& function, Optimiser& optimiser) {
  constexpr unsigned max_depth = 4;
  for (unsigned depth = 0; depth < max_depth && mark_short_loops(function); ++depth)
    optimiser.run(function, "unroll-marked,sroa,early-cse,simplifycfg,loop-simplify");
}

std::uint64_t growth_by_unrolling(Function& function) {
  LoopAnalyses analyses(function);
  std::uint64_t growth = 0;
  for (const Loop* loop : analyses.loops) growth += size_if_unrolled(*loop, analyses.evolution);
  return growth;
}

void unroll_row_walks(TiledItem& stage, const LaunchContext& context) {
  if (stage.runs_singly || context.lacks_items(stage.tiling.grouped)) return;
  Function& item = *stage.function;
  const Shapes shapes(item, lane_axis(stage.tiling, item, context.target.traits().lanes()),
                      context.facts.small_memory);
  LoopAnalyses analyses(item);
  bool marked = false;
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->getExitingBlock() || body_size(*loop) > row_walk_size) continue;
    if (const unsigned count = row_walk_length(*loop, shapes, analyses.evolution); count > 1) {
      const unsigned trips = analyses.evolution.getSmallConstantTripCount(loop);
      // LLVM's pass would leave an exit between the copies, which keeps their accesses apart.
      if (trips > count && trips % count != 0)
        unroll_now(*loop, {.Count = count, .Runtime = true, .SCEVExpansionBudget = 4}, analyses);
      else
        mark_for_unroller(*loop, "llvm.loop.unroll.count", count);
      marked = true;
    }
  }
  if (!marked) return;
  context.optimiser.run(item, "unroll-marked,early-cse,combine,simplifycfg");
  // The vectoriser would repeat LLVM's notes on the remainder for each lane.
  for (Instruction& instruction : make_early_inc_range(instructions(item)))
    if (isa<AssumeInst>(instruction)) instruction.eraseFromParent();
  canonicalise_control_flow(item, context.optimiser);
}

}  // namespace kl::cpu
