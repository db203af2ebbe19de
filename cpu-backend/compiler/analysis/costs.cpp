#include "cpu-backend/compiler/analysis/costs.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Support/KnownBits.h>

#include <numeric>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/lane_pattern.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/ir/inverse_root.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

using Node = ControlTree::Node;

/// How often a conditional block is taken to run, and one that is marked as unlikely.
constexpr double conditional_share = 0.7;
constexpr double cold_share = 0.001;
/// Of two arms a work-item runs one, and a vector mostly both. In a switch that makes all the difference.
constexpr double item_arm_share = 0.55;
constexpr double vector_arm_share = 0.8;
/// A way is cold when the other is this many times as likely.
constexpr unsigned cold_ratio = 100;
/// The share of a divergent loop's lanes that are taken to be at work.
constexpr double divergent_efficiency = 0.6;
/// With fewer, a scalar product with a constant's reciprocal is faster than a division in doubles.
constexpr unsigned lanes_to_beat_products = 16;
/// A pattern that is spread over more registers' worth of memory is as good as scattered.
constexpr unsigned max_pattern_registers = 4;

unsigned words(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements() * words(vector->getElementType());
  return type->isPointerTy() || type->getScalarSizeInBits() > 32 ? 2 : 1;
}

bool is_host_call(const Instruction& instruction) {
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) && !is_inverse_root(instruction);
}

double cost_alone(const Instruction& instruction, const CostTable& costs) {
  const bool folds_into_neighbour =
      isa<PHINode, GetElementPtrInst, ZExtInst, SExtInst, TruncInst, BitCastInst, FreezeInst,
          ExtractElementInst, InsertElementInst, ExtractValueInst, InsertValueInst>(instruction);
  if (folds_into_neighbour) return 0;
  if (is_inverse_root(instruction)) return costs.inverse_root;
  if (const Function* callee = called_subroutine(instruction)) return summary_of(*callee).scalar_cost;
  if (is_host_call(instruction)) return costs.host_call;
  if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv) return costs.division;
  if (instruction.isAtomic()) return costs.atomic;
  if (isa<LoadInst, StoreInst>(instruction) && getLoadStoreType(&instruction)->isVectorTy())
    return costs.record_access;
  return 1;
}

double access_cost(const Instruction& access, const Shapes& shapes, const TargetTraits& target) {
  const CostTable& costs = target.costs;
  const Value* address = accessed_address(access);
  const Stride stride = shapes.stride(address);
  const Type* type = getLoadStoreType(&access);
  const std::int64_t size = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  const bool stores = isa<StoreInst>(access);
  if (stride.is_uniform()) return 1;
  if (type->isVectorTy()) return target.lanes() * costs.record_lane;
  if (stride.is(size) || stride.is(-size)) return words(type);
  if (!stores && is_dense(access, shapes)) return costs.spaced_load;
  const bool is_masked = !shapes.control().is_convergent(access.getParent());
  if (const auto pattern = certain_pattern(access, shapes);
      pattern && (!is_masked || allows_idle_lanes(access, *pattern))) {
    SmallDenseSet<std::int64_t> registers;
    for (const std::int64_t place : pattern->places)
      registers.insert(divideFloorSigned(place, std::int64_t{target.vector_bytes}));
    const double touched = static_cast<double>(registers.size()) / divideCeil(shapes.width(), target.lanes());
    if (touched <= max_pattern_registers) return costs.pattern_register * touched;
  }
  if (const auto step = likely_step(address, shapes); step == size || step == 0) return costs.guessed_access;
  if (!stores && is_contained({-size, 2 * size, 3 * size, 4 * size}, likely_step(address, shapes)))
    return costs.guessed_access + costs.spaced_load;
  if (const auto table = find_look_up(access, shapes, target.table_words))
    return costs.table_register * static_cast<double>(divideCeil(table->bytes, target.vector_bytes) + 1);

  // No instruction set gathers or scatters less than a word.
  const CostTable& masked = size < 4 ? avx2_costs : costs;
  if (is_masked) return target.lanes() * (stores ? masked.masked_scatter_lane : masked.masked_gather_lane);
  return target.lanes() * (stores ? costs.scatter_lane : costs.gather_lane);
}

double cost_in_lanes(const Instruction& instruction, const Shapes& shapes, const TargetTraits& target) {
  const CostTable& costs = target.costs;
  if (const Function* callee = called_subroutine(instruction)) return summary_of(*callee).vector_cost;
  const double alone = cost_alone(instruction, costs);
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction); update && updates_own_row(*update, shapes))
    return costs.guessed_access + alone;
  if (is_issued_lane_by_lane(instruction) || is_host_call(instruction)) {
    const bool merges = isa<AtomicRMWInst>(instruction) && shapes.is_uniform(instruction.getOperand(0));
    return merges ? costs.merged_atomic : target.lanes() * (alone + costs.lane_loop);
  }
  if (isa<LoadInst, StoreInst>(instruction)) return access_cost(instruction, shapes, target);
  if (instruction.isTerminator()) return shapes.diverges(instruction) ? costs.divergent_branch : 1;
  if (!shapes.stride(&instruction).is_varying()) return alone * costs.scalar_beside_vectors;
  if (instruction.getOpcode() == Instruction::Mul && instruction.getType()->isIntegerTy(128))
    return costs.long_product;
  const unsigned registers = words(instruction.getType());
  if (instruction.isIntDivRem() && divides_by_word(instruction, target)) return costs.division_by_word;
  if (instruction.isIntDivRem() && registers == 2) return target.lanes() * costs.long_division_lane;
  return alone * registers;
}

/// Whether `node` is one of the two arms of a branch that diverges.
bool is_divergent_arm(const Node& node) {
  const auto is_arm = [](const Node* child) {
    return child->masked() && child->block->getSinglePredecessor();
  };
  return node.parent && is_contained(node.parent->children, &node) && is_arm(&node) &&
         count_if(node.parent->children, is_arm) > 1;
}

/// The frequency of `node`, if each such arm round it runs that `share` of the time.
double frequency_with_arms(const Node& node, double share) {
  double result = frequency(node);
  for (const Node* outer = &node; outer; outer = outer->parent)
    if (is_divergent_arm(*outer)) result *= share / conditional_share;
  return result;
}

}  // namespace

bool is_cold(const BasicBlock& block) {
  const BasicBlock* source = block.getSinglePredecessor();
  SmallVector<std::uint32_t, 2> weights;
  if (!source || !extractBranchWeights(*source->getTerminator(), weights) || weights.size() != 2)
    return false;
  const bool first = source->getTerminator()->getSuccessor(0) == &block;
  return weights[!first] < weights[first] / cold_ratio;
}

bool divides_by_word(const Instruction& division, const TargetTraits& target) {
  const Value* divisor = division.getOperand(1);
  const auto* constant = dyn_cast<ConstantInt>(divisor);
  if (constant && (constant->getValue().isPowerOf2() || target.lanes() < lanes_to_beat_products))
    return false;
  return target.fused_multiply_add && division.getType()->isIntegerTy(64) &&
         computeKnownBits(divisor, division.getDataLayout()).countMaxActiveBits() <= 32;
}

double frequency(const Node& node) {
  if (!node.parent) return 1;
  double result = frequency(*node.parent);
  if (is_contained(node.parent->after, &node)) result /= assumed_trips;
  if (!node.certain) result *= is_cold(*node.block) ? cold_share : conditional_share;
  return node.loop ? result * assumed_trips : result;
}

double scalar_cost(const Shapes& shapes, const TargetTraits& target) {
  double total = 0;
  for (const Node& node : shapes.control().nodes()) {
    double cost = shapes.diverges(*node.block->getTerminator()) ? target.costs.misprediction : 0;
    // What is the same for all work-items moves out of the loop over them.
    const bool repeats = shapes.control().loops().getLoopFor(node.block) != nullptr;
    for (const Instruction& instruction : *node.block)
      if (repeats || !all_of(instruction.operands(), [&](const Value* v) { return shapes.is_uniform(v); }))
        cost += cost_alone(instruction, target.costs);
    total += cost * frequency_with_arms(node, item_arm_share);
  }
  return total;
}

double vector_cost(const Shapes& shapes, const TargetTraits& target) {
  double total = 0;
  for (const Node& node : shapes.control().nodes()) {
    double cost = 0;
    for (const Instruction& instruction : *node.block) cost += cost_in_lanes(instruction, shapes, target);
    for (const Loop* loop = shapes.control().loops().getLoopFor(node.block); loop;
         loop = loop->getParentLoop())
      if (shapes.control()[loop->getHeader()].divergent_loop) cost /= divergent_efficiency;
    total += cost * frequency_with_arms(node, vector_arm_share);
  }
  return total;
}

bool is_irregular(const Shapes& shapes, const TargetTraits& target) {
  const auto goes_lane_by_lane = [&](const Instruction& instruction) {
    return accessed_address(instruction) && cost_in_lanes(instruction, shapes, target) >= target.lanes();
  };
  return any_of(shapes.control().nodes(), [&](const Node& node) {
    return frequency(node) > conditional_share / assumed_trips &&
           (node.divergent_loop || any_of(*node.block, goes_lane_by_lane));
  });
}

unsigned register_pressure(const Shapes& shapes) {
  const ControlTree& control = shapes.control();
  const Node& busiest = *max_element(control.nodes(), [](const Node& a, const Node& b) {
    return frequency(a) * a.block->size() < frequency(b) * b.block->size();
  });
  const Loop* loop = control.loops().getLoopFor(busiest.block);

  // Values from outside the loop are left out: they can be operands in memory.
  DenseMap<const Value*, unsigned> place;
  for (const Node& node : control.nodes())
    if (!loop || loop->contains(node.block))
      for (const Instruction& instruction : *node.block) place.try_emplace(&instruction, place.size());
  std::vector<int> change(place.size() + 1);
  for (const auto& [value, start] : place) {
    if (!shapes.stride(value).is_varying() || isa<GetElementPtrInst, ZExtInst, SExtInst>(value)) continue;
    unsigned end = start;
    for (const User* user : value->users()) {
      const unsigned use = place.lookup(user);
      end = std::max<unsigned>(end, use > start ? use : place.size());
    }
    change[start] += words(value->getType());
    change[end] -= words(value->getType());
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  return std::max(1, *max_element(change));
}

}  // namespace kl::cpu
