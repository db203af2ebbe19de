#include "cpu-backend/compiler/passes/unroll_shared_loops.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include "cpu-backend/compiler/passes/unroll_loops.h"
#include "cpu-backend/compiler/passes/unrolling.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr std::uint64_t stages_size = 600;
constexpr std::uint64_t contested_stages_size = 5000;
/// A stage that must guess at its pattern has tests and other ways, which make it this much larger.
constexpr std::uint64_t guessing_factor = 4;
constexpr std::uint64_t max_rounds = 8;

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
    mark_for_unroller(*loop, "llvm.loop.unroll.full");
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
  return is_even && rounds <= max_rounds && rounds * body_size(loop) <= short_loop_size ? rounds : 0;
}

}  // namespace

void unroll_group_strides(WorkItem& stage, const LaunchContext& context) {
  if (!stage.grouped || stage.runs_singly || is_huge(*stage.function)) return;
  bool changed = false;
  {
    LoopAnalyses a(*stage.function);
    for (Loop* loop : a.loops.getLoopsInPreorder()) {
      const unsigned rounds = loop->isLoopSimplifyForm() ? rounds_of_group(*loop, a.evolution) : 0;
      if (rounds != 0) unroll_now(*loop, {.Count = rounds}, a);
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
      if (unrolled != 0) saved += guessing_factor * body_size(*loop);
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
  for (unsigned depth = 0; depth < max_unrolled_depth && mark_stages(*stage.function); ++depth)
    context.optimiser.run(*stage.function, "unroll-marked,sroa,early-cse,simplifycfg,loop-simplify");
  barrier->addFnAttr(Attribute::NoDuplicate);
}

}  // namespace kl::cpu
