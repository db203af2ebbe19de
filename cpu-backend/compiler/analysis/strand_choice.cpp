#include "cpu-backend/compiler/analysis/strand_choice.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// A longer body has work of its own to fill the gaps.
constexpr unsigned max_size = 200;
/// Strands spoil the history by which the processor predicts a body's branches.
constexpr unsigned max_branches = 4;

bool is_free(const Instruction& instruction) {
  return isa<PHINode, GetElementPtrInst, ZExtInst, TruncInst, BitCastInst, FreezeInst>(instruction);
}

double latency(const Instruction& instruction, const CostTable& costs) {
  if (is_free(instruction)) return 0;
  if (isa<LoadInst>(instruction)) return costs.load_latency;
  if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv)
    return costs.division_latency;
  const bool is_arithmetic = instruction.getType()->isFPOrFPVectorTy() && !isa<SelectInst>(instruction);
  return is_arithmetic || instruction.getOpcode() == Instruction::Mul ? costs.product_latency : 1;
}

/// The cycles that the longest chain of dependences adds with each iteration.
double recurrence(Loop& loop, const LoopInfo& loops, const CostTable& costs) {
  // Chains that start afresh in each iteration have stopped growing by then.
  constexpr unsigned iterations = 4;
  LoopBlocksRPO order(&loop);
  order.perform(&loops);
  DenseMap<const Value*, double> ready;
  double growth = 0;
  for (unsigned iteration = 0; iteration < iterations; ++iteration) {
    growth = 0;
    for (const BasicBlock* block : order) {
      for (const Instruction& instruction : *block) {
        double time = 0;
        for (const Value* operand : instruction.operands()) time = std::max(time, ready.lookup(operand));
        time += latency(instruction, costs);
        growth = std::max(growth, time - std::exchange(ready[&instruction], time));
      }
    }
  }
  return growth;
}

/// A work-item that waited for a parked one would wait for ever.
bool may_wait(const Instruction& instruction) {
  return ((instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty()) ||
         calls_waiting(instruction);
}

}  // namespace

StrandLoop find_strand_loop(Function& region, const CostTable& costs) {
  if (is_huge(region) || any_of(instructions(region), may_wait)) return {};
  const DominatorTree dominators(region);
  const LoopInfo loops(dominators);
  StrandLoop best;
  double most_time = 0;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->getLoopLatch() || is_cold(*loop->getHeader())) continue;
    unsigned size = 0;
    unsigned branches = 0;
    for (const BasicBlock* block : loop->blocks()) {
      size += count_if(*block, std::not_fn(is_free));
      branches += block->getTerminator()->getNumSuccessors() - 1;
    }
    if (size > max_size) continue;
    const double busy = size / costs.issue_width;
    const double waiting = recurrence(*loop, loops, costs);
    const double time = std::max(busy, waiting) * std::pow(assumed_trips, loop->getLoopDepth());
    if (time <= most_time) continue;
    most_time = time;
    // The test that ends the loop is then long known when its branch comes, and a misprediction is short.
    best = {loop->getLoopLatch()->getTerminator(), waiting > busy && branches <= max_branches};
  }
  return best;
}

}  // namespace kl::cpu
