#include "cpu-backend/compiler/analysis/lane_choice.h"

#include <llvm/IR/InstIterator.h>

#include <numeric>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

using Node = ControlTree::Node;

/// Instructions times registers per value; compile time grows faster than this does.
constexpr unsigned size_budget = 1600;
/// A wider vector may waste, or cost, this much more than a narrower one.
constexpr double tolerance = 1.1;
/// Of the first-level data cache.
constexpr unsigned cache_ways = 8;
/// Four rows of words make the 16-byte records that a transposition works on.
constexpr unsigned max_rows = 4;
constexpr unsigned min_lanes = 4;

bool is_in_loop(const Node& node, const Shapes& shapes) {
  return shapes.control().loops().getLoopFor(node.block) != nullptr;
}

/// Such a region is among the slowest to compile, and its calls take one row.
bool calls_subroutines(const Function& region) {
  return any_of(instructions(region), called_subroutine);
}

/// The most values that any loop carries for each work-item.
unsigned carried_values(const Shapes& shapes) {
  const auto varies = [&](const PHINode& phi) { return shapes.stride(&phi).is_varying(); };
  unsigned most = 0;
  for (const Node& node : shapes.control().nodes())
    if (node.loop) most = std::max<unsigned>(most, count_if(node.block->phis(), varies));
  return most;
}

/// Bytes fill a register only at four times the width, and a merged atomic costs the same at any width.
bool gains_from_width(const Instruction& instruction, const Shapes& shapes) {
  if (isa<AtomicRMWInst>(instruction)) return shapes.is_uniform(accessed_address(instruction));
  return isa<LoadInst>(instruction) && instruction.getType()->isIntegerTy(8) && is_dense(instruction, shapes);
}

/// Whether each lane walks cache lines of its own in a loop, so that more lanes would evict each other's.
bool lanes_walk_apart(const Shapes& shapes) {
  const auto walks_apart = [&](const Instruction& instruction) {
    const Value* address = accessed_address(instruction);
    return address && !shapes.is_uniform(address) && !is_dense(instruction, shapes) &&
           is_affine(address, shapes);
  };
  return any_of(shapes.control().nodes(), [&](const Node& node) {
    return is_in_loop(node, shapes) && any_of(*node.block, walks_apart);
  });
}

/// Several registers for each value give the processor independent work to overlap.
unsigned useful_registers(const Function& region, const Shapes& shapes, unsigned pressure) {
  if (lanes_walk_apart(shapes)) return 1;
  // More lanes would wait longer for the slowest.
  if (any_of(shapes.control().nodes(), [](const Node& node) { return node.divergent_loop; })) return 2;
  // A loop with few values is one chain of latencies, which takes eight copies to fill the pipelines.
  if (!shapes.control().loops().empty()) return pressure <= 2 ? 8 : 4;
  return any_of(instructions(region), [&](const Instruction& i) { return gains_from_width(i, shapes); }) ? 4
                                                                                                         : 2;
}

bool is_rich_in_longs(const Function& region, const Shapes& shapes) {
  const std::size_t longs = count_if(instructions(region), [&](const Instruction& i) {
    return i.getType()->isDoubleTy() ||
           (isa<BinaryOperator>(i) && i.getType()->isIntegerTy(64) && shapes.stride(&i).is_varying());
  });
  return 4 * longs > region.getInstructionCount();
}

/// Whether 64-bit values would mostly live on the stack if each took two registers, as in multi-word
/// arithmetic. So many values have enough independent work.
bool longs_overflow_registers(const Function& region, const Shapes& shapes, const TargetTraits& target) {
  return is_rich_in_longs(region, shapes) && register_pressure(shapes) > 2 * target.registers;
}

/// How many registers for each value the register file has room for.
unsigned affordable_registers(const Function& region, const Shapes& shapes, unsigned pressure,
                              const TargetTraits& target) {
  // A third of the values may spill, and a second register pays even then, unless 64-bit values already take
  // two or the spills would be those of a loop's own variables.
  const unsigned fit = (target.registers + target.registers / 2) / pressure;
  const bool spills_loop_variables = 2 * carried_values(shapes) >= target.registers;
  return std::max(fit, is_rich_in_longs(region, shapes) || spills_loop_variables ? 1U : 2U);
}

bool is_rich_in_bytes(const Function& region) {
  const std::size_t bytes =
      count_if(instructions(region), [](const Instruction& i) { return i.getType()->isIntegerTy(8); });
  return 2 * bytes > region.getInstructionCount();
}

/// Shuffles serve such a table only once its bytes fill a register. Permutations serve any width, but as many
/// lanes then pay if the rest of the work is on bytes too.
bool looks_up_bytes(const Function& region, const Shapes& shapes, const TargetTraits& target) {
  if (target.permutes_bytes && !is_rich_in_bytes(region)) return false;
  return target.byte_table_words != 0 && any_of(instructions(region), [&](const Instruction& i) {
           return isa<LoadInst>(i) && i.getType()->isIntegerTy(8) && shapes.stride(&i).is_varying() &&
                  find_look_up(i, shapes, target.byte_table_words) &&
                  (target.permutes_bytes || !find_look_up(i, shapes, target.table_words));
         });
}

/// Each lane has its own instructions for such an access, which is independent work enough.
bool moves_many_records(const Function& region, const Shapes& shapes) {
  constexpr int many = 6;
  return shapes.control().loops().empty() && count_if(instructions(region), [&](const Instruction& i) {
                                               return isa<LoadInst, StoreInst>(i) &&
                                                      getLoadStoreType(&i)->isVectorTy() &&
                                                      !shapes.is_uniform(accessed_address(i));
                                             }) >= many;
}

unsigned registers_per_value(const Function& region, const Shapes& shapes, const TargetTraits& target) {
  if (calls_subroutines(region) || moves_many_records(region, shapes)) return 1;
  if (region.getInstructionCount() <= size_budget && looks_up_bytes(region, shapes, target))
    return target.vector_bytes / target.lanes();
  const unsigned pressure = register_pressure(shapes);
  const unsigned registers = std::min({useful_registers(region, shapes, pressure),
                                       affordable_registers(region, shapes, pressure, target),
                                       size_budget / region.getInstructionCount()});
  return llvm::bit_floor(std::max(1U, registers));
}

/// Whether loops would need masks if several rows ran together.
bool rows_diverge(const Shapes& tiled) {
  return any_of(tiled.control().nodes(), [&](const Node& node) {
    return node.divergent_loop || (is_in_loop(node, tiled) && node.masked());
  });
}

/// Blocks the registers as a matrix product does: each holds one sum, and a quarter is left for operands.
Lanes block_registers(const Shapes& tiled, Lanes one_register, unsigned width, unsigned pressure,
                      const TargetTraits& target) {
  const unsigned sums = tiled.control().loops().empty() ? pressure / 2 : carried_values(tiled);
  const unsigned fit = target.registers * 3 / 4 / std::max(1U, sums);
  if (fit <= 1) return {width};
  const unsigned rows = std::min(one_register.rows, llvm::bit_floor(fit));
  const unsigned registers = fit >= 2 * rows ? 2 : 1;
  return {std::min(width, one_register.width * registers), rows};
}

}  // namespace

Lanes choose_lanes(Function& region, const TileRule& tiling, const TargetTraits& target,
                   const LaneLimits& limits, const Shapes& one_register) {
  const auto analyse = [&](Lanes lanes) {
    return Shapes(region, vector_axes(tiling, region, lanes), limits.small_memory);
  };
  unsigned narrowest = std::min(target.lanes(), limits.widest);
  if (narrowest > min_lanes && narrowest == target.lanes() &&
      longs_overflow_registers(region, one_register, target))
    return {narrowest / 2};
  unsigned width = std::min(limits.widest, narrowest * registers_per_value(region, one_register, target));
  const auto narrow_while = [&](function_ref<bool()> is_too_wide) {
    while (width > narrowest && is_too_wide()) width /= 2;
  };
  narrow_while([&] { return width > limits.thread_share; });
  // A narrower vector that divides the row beats a wider one that leaves many lanes off.
  narrow_while([&] {
    return limits.row_multiple % width != 0 &&
           alignTo(limits.row_length, width) > limits.row_length * tolerance;
  });
  // Ids that are uniform or contiguous across one register may not be across several.
  narrow_while(
      [&] { return vector_cost(analyse({width}), target) > tolerance * vector_cost(one_register, target); });
  if (crowds_one_cache_set(one_register, limits.small_memory))
    width = narrowest = std::min(narrowest, cache_ways);

  const unsigned rows = std::gcd<std::uint64_t>(limits.height_multiple, max_rows);
  if (rows == 1 || calls_subroutines(region) || region.getInstructionCount() * rows > size_budget)
    return {width};
  const Shapes tiled = analyse({narrowest, rows});
  if (rows_diverge(tiled)) return {width};
  const unsigned pressure = register_pressure(one_register);
  if (rows == max_rows && transposes(tiled) && pressure <= target.registers / 2) return {narrowest, rows};
  return rows_share_loads(tiled) ? block_registers(tiled, {narrowest, rows}, width, pressure, target)
                                 : Lanes{width};
}

}  // namespace kl::cpu
