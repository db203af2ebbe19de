#include "cpu-backend/compiler/passes/unroll_loops.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/analysis/footprint.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"

using namespace llvm;

namespace kl::cpu {
namespace {

// In instructions after unrolling. Each is later multiplied by the registers per value, and compile time
// with it.
constexpr std::uint64_t short_loop_size = 220;
constexpr std::uint64_t private_array_loop_size = 3000;
constexpr std::uint64_t row_walk_size = 60;
constexpr std::uint64_t stages_size = 600;
constexpr std::uint64_t contested_stages_size = 5000;
/// A stage that must guess at its pattern has tests and other ways, which make it this much larger.
constexpr std::uint64_t guessing_factor = 4;
/// What a barrier adds in loops over work-items, and in values kept for each.
constexpr std::uint64_t barrier_size = 10;
/// Of the loops in a nest that are unrolled.
constexpr unsigned max_depth = 4;
constexpr std::uint64_t max_rounds = 8;

void mark(Loop& loop, StringRef request, std::optional<unsigned> count = {}) {
  LLVMContext& context = loop.getHeader()->getContext();
  SmallVector<Metadata*> hint{MDString::get(context, request)};
  if (count) hint.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), *count)));
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.unroll"},
                                                {MDNode::get(context, hint)}));
}

std::uint64_t size_of(const Loop& loop) {
  std::uint64_t size = 0;
  for (const BasicBlock* block : loop.blocks())
    size += count_if(*block,
                     [](const Instruction& i) {
                       return !isa<PHINode, CastInst, BranchInst, GetElementPtrInst>(i);
                     }) +
            barrier_size * count_if(*block, is_barrier);
  return size;
}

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

/// Whether some index into an array stays variable however much is unrolled, as in a shuffle. A struct's
/// other members may still gain.
bool stays_in_memory(const Value& object) {
  const auto* array = dyn_cast<AllocaInst>(&object);
  if (!array || !array->getAllocatedType()->isArrayTy()) return false;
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

/// Whether `value` follows from constants and the counters of loops inside `nest`, and so is known once they
/// are unrolled.
bool follows_from_counters(const Value* value, const Loop& nest, SmallPtrSetImpl<const Value*>& seen) {
  if (isa<Constant>(value) || !seen.insert(value).second) return true;
  const auto* instruction = dyn_cast<Instruction>(value);
  const bool is_counter = isa<PHINode>(value) && any_of(nest.getLoopsInPreorder(), [&](const Loop* loop) {
                            return loop->getHeader() == instruction->getParent();
                          });
  return (is_counter || isa<BinaryOperator, CastInst, ICmpInst>(value)) &&
         all_of(instruction->operands(),
                [&](const Value* operand) { return follows_from_counters(operand, nest, seen); });
}

/// The size of `loop` with it and all inside it unrolled, or 0. An inner count may depend on the outer ones.
std::uint64_t unrolled_size(const Loop& loop, const Loop& nest, ScalarEvolution& evolution) {
  const SCEV* count = evolution.getBackedgeTakenCount(&loop);
  std::uint64_t trips = evolution.getSmallConstantMaxTripCount(&loop);
  if (isa<SCEVCouldNotCompute>(count) || SCEVExprContains(count, IsaPred<SCEVUnknown>)) {
    // As in a sorting network, whose inner loop halves what the outer one doubles.
    SmallPtrSet<const Value*, 8> seen;
    if (&loop == &nest || !loop.getExitingBlock() || !loop.getLatchCmpInst() ||
        !follows_from_counters(loop.getLatchCmpInst(), nest, seen))
      return 0;
    trips = evolution.getSmallConstantMaxTripCount(&nest);
  }
  std::uint64_t size = size_of(loop);
  for (const Loop* inner : loop) {
    const std::uint64_t unrolled = unrolled_size(*inner, nest, evolution);
    if (unrolled == 0) return 0;
    size = SaturatingAdd(size - size_of(*inner), unrolled);
  }
  return SaturatingMultiply<std::uint64_t>(size, trips);
}

/// The size of `loop` once it is unrolled, or 0 if it should stay.
std::uint64_t size_if_unrolled(const Loop& loop, ScalarEvolution& evolution) {
  const std::uint64_t size = unrolled_size(loop, loop, evolution);
  if (size == 0 || has_barriers(loop) || evolution.getSmallConstantTripCount(&loop) == 0) return 0;
  const bool goes =
      size <= short_loop_size || (size <= private_array_loop_size && indexes_private_array(loop, evolution));
  return goes ? size : 0;
}

/// Marks the loops that should go, and says whether there were any.
bool mark_short_loops(Function& item) {
  LoopAnalyses analyses(item);
  bool marked = false;
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    const bool goes = size_if_unrolled(*loop, analyses.evolution) != 0;
    mark(*loop, goes ? "llvm.loop.unroll.full" : "llvm.loop.unroll.disable");
    marked |= goes;
  }
  return marked;
}

/// Whether `value` combines something that doubles or halves with the counters of `nest` with anything else.
bool is_shaped_by_counter(Value* value, const Loop& nest, ScalarEvolution& evolution,
                          SmallPtrSetImpl<const Value*>& visited) {
  auto* operation = dyn_cast<Instruction>(value);
  if (!operation || !isa<BinaryOperator, CastInst, GetElementPtrInst>(operation) ||
      !nest.contains(operation) || !visited.insert(value).second)
    return false;
  const auto is_counted = [&](const Value* operand) {
    SmallPtrSet<const Value*, 8> seen;
    return follows_from_counters(operand, nest, seen);
  };
  const auto is_stride = [&](Value* operand) {
    return !isa<Constant>(operand) && is_counted(operand) &&
           (operation->isShift() || !isa<SCEVAddRecExpr>(evolution.getSCEV(operand)));
  };
  const bool shapes = operation->isShift() || operation->isBitwiseLogicOp() || operation->isIntDivRem() ||
                      operation->getOpcode() == Instruction::Mul;
  if (shapes && any_of(operation->operands(), is_stride) && !is_counted(operation)) return true;
  return any_of(operation->operands(),
                [&](Value* operand) { return is_shaped_by_counter(operand, nest, evolution, visited); });
}

bool has_stages(const Loop& loop, ScalarEvolution& evolution) {
  SmallPtrSet<const Value*, 32> visited;
  return has_barriers(loop) && evolution.getSmallConstantTripCount(&loop) != 0 &&
         any_of(loop.blocks(), [&](const BasicBlock* block) {
           return any_of(*block, [&](const Instruction& instruction) {
             Value* address = accessed_address(instruction);
             return address && is_shaped_by_counter(address, loop, evolution, visited);
           });
         });
}

/// The size of `loop` once its stages are unrolled, or 0 if it has none but those of a loop inside it.
std::uint64_t size_of_stages(const Loop& loop, ScalarEvolution& evolution) {
  const auto is_staged = [&](const Loop* part) { return has_stages(*part, evolution); };
  if (!is_staged(&loop) || count_if(loop.getLoopsInPreorder(), is_staged) > 1) return 0;
  return unrolled_size(loop, loop, evolution);
}

/// Marks the loops of stages, and says whether there were any.
bool mark_stages(Function& item) {
  LoopAnalyses analyses(item);
  bool marked = false;
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    const std::uint64_t size = size_of_stages(*loop, analyses.evolution);
    if (size == 0 || size > contested_stages_size) continue;
    mark(*loop, "llvm.loop.unroll.full");
    marked = true;
  }
  return marked;
}

/// How often at most `loop` runs, if that differs only with the work-item's place in its group and is small.
/// Or 0.
unsigned rounds_of_group(const Loop& loop, ScalarEvolution& evolution) {
  const Function& item = *loop.getHeader()->getParent();
  const SCEV* count = evolution.getBackedgeTakenCount(&loop);
  const auto is_data = [&](const SCEV* part) {
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    return unknown && none_of(seq(3U), [&](unsigned d) {
             return unknown->getValue() == parameter(item, Param::position, d);
           });
  };
  if (isa<SCEVCouldNotCompute, SCEVConstant>(count) || SCEVExprContains(count, is_data) ||
      evolution.containsAddRecurrence(count) || !loop.isInnermost() || has_barriers(loop))
    return 0;
  const ConstantRange counts = evolution.getUnsignedRange(count);
  const std::uint64_t rounds = counts.getUnsignedMax().getLimitedValue(max_rounds) + 1;
  const bool is_even = counts.getUnsignedMin().getLimitedValue() + 2 >= rounds;
  return is_even && rounds <= max_rounds && rounds * size_of(loop) <= short_loop_size ? rounds : 0;
}

void unroll(Loop& loop, const UnrollLoopOptions& options, LoopAnalyses& a) {
  if (!loop.isLoopSimplifyForm()) return;
  formLCSSARecursively(*loop.getOutermostLoop(), a.dominators, &a.loops, &a.evolution);
  const TargetTransformInfo costs(loop.getHeader()->getDataLayout());
  UnrollLoop(&loop, options, &a.loops, &a.evolution, &a.dominators, &a.assumptions, &costs, nullptr,
             /*PreserveLCSSA=*/true);
}

}  // namespace

void unroll_short_loops(WorkItem& stage, const LaunchContext& context) {
  for (Function* function : with_subroutines(*stage.function))
    unroll_short_loops(*function, context.optimiser);
}

void unroll_short_loops(Function& function, Optimiser& optimiser) {
  for (unsigned depth = 0; depth < max_depth && mark_short_loops(function); ++depth)
    optimiser.run(function, "unroll-marked,sroa,early-cse,simplifycfg,loop-simplify");
}

void unroll_group_strides(WorkItem& stage, const LaunchContext& context) {
  if (!stage.grouped || stage.runs_singly || is_huge(*stage.function)) return;
  bool changed = false;
  {
    LoopAnalyses a(*stage.function);
    for (Loop* loop : a.loops.getLoopsInPreorder()) {
      const unsigned rounds = loop->isLoopSimplifyForm() ? rounds_of_group(*loop, a.evolution) : 0;
      if (rounds != 0) unroll(*loop, {.Count = rounds}, a);
      changed |= rounds != 0;
    }
  }
  if (!changed) return;
  context.optimiser.run(*stage.function, "correlated-propagation,combine,simplifycfg,loop-simplify");
  unroll_short_loops(*stage.function, context.optimiser);
}

void unroll_stages(WorkItem& stage, const LaunchContext& context) {
  Function* barrier = stage.module->getFunction(barrier_name);
  if (!barrier || stage.runs_singly || context.bundle != 0) return;
  std::uint64_t size = 0;
  std::uint64_t saved = 0;
  {
    LoopAnalyses analyses(*stage.function);
    for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
      const std::uint64_t unrolled = size_of_stages(*loop, analyses.evolution);
      size = SaturatingAdd(size, unrolled);
      if (unrolled != 0) saved += guessing_factor * size_of(*loop);
    }
  }
  if (size == 0 || size > contested_stages_size) return;
  if (size > saved + stages_size && context.tactic.mode != Tactic::Mode::staged &&
      context.options.vector_width == 0) {
    stage.doubts.staged = stage.doubts.is_irregular = true;
    return;
  }
  // Each copy is a barrier of its own, at which the work-items that were in that iteration meet.
  barrier->removeFnAttr(Attribute::NoDuplicate);
  for (unsigned depth = 0; depth < max_depth && mark_stages(*stage.function); ++depth)
    context.optimiser.run(*stage.function, "unroll-marked,sroa,early-cse,simplifycfg,loop-simplify");
  barrier->addFnAttr(Attribute::NoDuplicate);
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
    if (!loop->isInnermost() || !loop->getExitingBlock() || size_of(*loop) > row_walk_size) continue;
    if (const unsigned count = row_walk_length(*loop, shapes, analyses.evolution); count > 1) {
      const unsigned trips = analyses.evolution.getSmallConstantTripCount(loop);
      // LLVM's pass would leave an exit between the copies, which keeps their accesses apart.
      if (trips > count && trips % count != 0)
        unroll(*loop, {.Count = count, .Runtime = true, .SCEVExpansionBudget = 4}, analyses);
      else
        mark(*loop, "llvm.loop.unroll.count", count);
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
