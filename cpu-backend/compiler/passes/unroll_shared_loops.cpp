#include "cpu-backend/compiler/passes/unroll_shared_loops.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include "cpu-backend/compiler/passes/fix_halving_loop.h"
#include "cpu-backend/compiler/passes/unroll_loops.h"
#include "cpu-backend/compiler/passes/unrolling.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr std::uint64_t phases_size = 600;
constexpr std::uint64_t contested_phases_size = 5000;
/// A phase that must guess at its pattern has tests and other ways, which make it this much larger.
constexpr std::uint64_t guessing_factor = 4;
constexpr unsigned max_steps = 8;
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

bool has_shaped_addresses(const Loop& loop, const Loop& nest, ScalarEvolution& evolution) {
  SmallPtrSet<const Value*, 32> visited;
  return has_barriers(loop) && any_of(loop.blocks(), [&](const BasicBlock* block) {
           return any_of(*block, [&](const Instruction& instruction) {
             Value* address = accessed_address(instruction);
             return address && is_shaped_by_counter(address, nest, evolution, visited);
           });
         });
}

/// The innermost loops of phases that a function has.
struct PhaseLoops {
  SmallVector<Loop*> counted;
  SmallVector<HalvingLoop> halving;
  std::uint64_t size = 0;   ///< once they are unrolled
  std::uint64_t saved = 0;  ///< of that, since they will no longer guess

  /// Whether it found any in `loop`.
  bool collect(Loop& loop, ScalarEvolution& evolution) {
    if (count_if(loop, [&](Loop* inner) { return collect(*inner, evolution); }) > 0) return true;
    std::uint64_t unrolled = 0;
    if (evolution.getSmallConstantTripCount(&loop) != 0) {
      if (has_shaped_addresses(loop, loop, evolution)) unrolled = unrolled_size(loop, loop, evolution);
      if (unrolled != 0) counted.push_back(&loop);
    } else if (loop.isInnermost() && has_shaped_addresses(loop, *loop.getOutermostLoop(), evolution)) {
      if (const auto found = HalvingLoop::find(loop, evolution)) {
        unrolled = found->steps() * body_size(loop);
        halving.push_back(*found);
      }
    }
    size = SaturatingAdd(size, unrolled);
    if (unrolled != 0) saved += guessing_factor * body_size(loop);
    return unrolled != 0;
  }
};

/// Takes the next step, and gives the passes that complete it; or null if none is left that `room` allows.
const char* prepare_phases(WorkItem& stage, bool is_contested, std::uint64_t& room) {
  LoopAnalyses analyses(*stage.function);
  PhaseLoops loops;
  for (Loop* loop : analyses.loops) loops.collect(*loop, analyses.evolution);
  if (loops.size == 0 || loops.size > contested_phases_size) return nullptr;
  const std::uint64_t growth = loops.size - std::min(loops.size, loops.saved);
  if (growth > room) {
    if (!is_contested) stage.doubts.phased = stage.doubts.is_irregular = true;
    return nullptr;
  }
  if (!loops.halving.empty()) {
    loops.halving.front().fix_trip_count();
    return "sroa,early-cse,loop-simplify";
  }
  room -= growth;
  for (Loop* loop : loops.counted) mark_for_unroller(*loop, "llvm.loop.unroll.full");
  return "unroll-marked,sroa,early-cse,simplifycfg,loop-simplify";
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

void unroll_phases(WorkItem& stage, const LaunchContext& context) {
  Function* barrier = stage.module->getFunction(barrier_name);
  if (!barrier || stage.runs_singly || context.bundle != 0) return;
  const bool is_contested = context.tactic.mode == Tactic::Mode::phased || context.options.vector_width != 0;
  std::uint64_t room = is_contested ? contested_phases_size : phases_size;
  // Each copy is a barrier of its own, at which the work-items that were in that iteration meet.
  const std::array stops{barrier, cast<Function>(declare_stop(*stage.module, yield_name).getCallee())};
  for (Function* stop : stops) stop->removeFnAttr(Attribute::NoDuplicate);
  for (unsigned step = 0; step < max_steps; ++step) {
    const char* passes = prepare_phases(stage, is_contested, room);
    if (!passes) break;
    context.optimiser.run(*stage.function, passes);
  }
  for (Function* stop : stops) stop->addFnAttr(Attribute::NoDuplicate);
}

}  // namespace kl::cpu
