#include "cpu-backend/compiler/passes/plan_lanes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <numeric>
#include <thread>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/analysis/lane_bounds.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/analysis/waiting.h"
#include "cpu-backend/compiler/compilation.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"
#include "cpu-backend/compiler/passes/settle_flags.h"
#include "cpu-backend/compiler/vectoriser/combine_accesses.h"
#include "cpu-backend/compiler/vectoriser/wide_builder.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr unsigned min_width = 4;
constexpr unsigned max_width = 64;
/// Every lane needs its own copy of the private arrays.
constexpr std::uint64_t max_private_bytes = 64 << 10;
/// Instructions times registers per value; compile time grows faster than this does.
constexpr unsigned size_budget = 1600;

struct Obstacle {
  const Instruction* where = nullptr;
  const char* reason = nullptr;
};

bool is_flat(Type* type) {
  return !type->isArrayTy() && all_of(component_types(type), [](Type* t) {
    return t->isVoidTy() || (t->isSingleValueType() && !t->isVectorTy());
  });
}

Obstacle find_obstacle(Function& function, const Shapes& shapes) {
  for (const Instruction& instruction : instructions(function)) {
    if (may_wait_on_others(instruction, shapes.control().loops()))
      return {&instruction,
              "a loop depends on an atomic or volatile read, and may be waiting for another work-item"};
    Type* type = isa<StoreInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
    if (!is_flat(type) || (isa<PHINode>(instruction) && component_types(type).front() != type &&
                           !shapes.is_uniform(&instruction)))
      return {&instruction, "a struct or vector is used in a way that cannot be split into scalars"};
  }
  return {};
}

/// The first statement of the region proper, past the prologue that it shares with the others.
const Instruction* first_statement(const Function& function) {
  for (const Instruction& instruction : instructions(function))
    if (const DebugLoc& at = instruction.getDebugLoc();
        at && at.getLine() && instruction.mayReadOrWriteMemory())
      return &instruction;
  return nullptr;
}

class Planner {
public:
  Planner(Compilation& compilation, Region& region)
      : compilation_(compilation),
        target_(compilation.target.traits()),
        tiling_(compilation.layout.tiling),
        region_(region),
        function_(*region.function) {}

  void plan() {
    const Obstacle obstacle = choose();
    if (compilation_.options.optimise && tiling_.grouped && reach(0) > region_.lanes.width &&
        region_.lanes.rows == 1)
      narrow();
    if (obstacle.reason) {
      if (compilation_.options.optimise && may_vectorise() && region_.bounds.empty() &&
          (reach(0) < min_width || compilation_.lacks_items() || compilation_.keeps_vectors))
        vectorise_own_loops();
      compilation_.remark(obstacle.where, "scalar",
                          Twine("runs one work-item at a time: ") + obstacle.reason);
      return;
    }
    const auto [width, rows] = region_.lanes;
    if (const Instruction* start = first_statement(function_);
        start || &region_ == &compilation_.regions.front())
      compilation_.remark(start, "vectorised",
                          "vectorised " + Twine(width) + " work-items wide along dimension " +
                              Twine(tiling_.axes[0]) +
                              (rows > 1 ? ", " + std::to_string(rows) + " rows at a time" : ""));
    if (multiple(0) % width != 0) guard_tail();
  }

private:
  bool may_vectorise() const {
    return compilation_.options.vectorise && compilation_.options.vector_width != 1;
  }

  void vectorise_own_loops() {
    // Hints against unrolling would also keep a loop to one register for each value.
    for (BasicBlock& block : function_) block.getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    compilation_.optimiser.run(function_,
                               "simplifycfg<hoist-common-insts;sink-common-insts>,combine,loop(indvars),loop-"
                               "vectorize,slp-vectorizer");
  }

  /// The most work-items along an axis of a tile.
  std::uint64_t reach(unsigned level) const { return tiling_.capacity[tiling_.axes[level]]; }

  /// A number that divides every tile's extent along an axis, if tiles are cut to suit.
  std::uint64_t multiple(unsigned level) const {
    return tiling_.grouped ? reach(level)
                           : std::min(reach(level), compilation_.facts.granule[tiling_.axes[level]]);
  }

  Shapes analyse(Lanes lanes) const {
    return {function_,
            {lane_axis(compilation_, function_, lanes.width),
             row_axis(compilation_, function_, lanes.width, lanes.rows)},
            compilation_.facts.small_memory};
  }

  Obstacle choose() {
    const CodeOptions& options = compilation_.options;
    if (!options.optimise) return {nullptr, "optimisation is off"};
    if (!may_vectorise()) return {nullptr, "the options ask for that"};
    if (compilation_.keeps_vectors) return {nullptr, "its own vector types already fill the registers"};
    if (reach(0) < min_width - 1 || compilation_.lacks_items())
      return {nullptr, tiling_.grouped ? "the work-groups are too small to fill a vector"
                                       : "there are too few work-items to give each core a vector"};
    if (is_huge(function_)) return {nullptr, "it has so many branches that vectorising would take too long"};
    if (compilation_.private_bytes > max_private_bytes)
      return {nullptr, "its private arrays are too large to have a copy for each lane"};

    canonicalise_control_flow(function_, compilation_.optimiser);
    settle_poison_flags(function_, compilation_.facts.small_memory);
    const unsigned widest = std::clamp<unsigned>(PowerOf2Ceil(reach(0)), min_width, max_width);
    const Lanes one_register{std::min(target_.lanes(), widest)};
    {
      const Shapes before = analyse(one_register);
      if (const Obstacle obstacle = find_obstacle(function_, before); obstacle.reason) return obstacle;
      if (combine_accesses(function_, before, compilation_.facts))
        compilation_.optimiser.run(function_, "dce");
    }
    if (options.vector_width != 0) {
      region_.lanes = {std::clamp<unsigned>(llvm::bit_floor(options.vector_width), min_width, widest)};
      return {};
    }
    const Shapes shapes = analyse(one_register);
    if (vector_cost(shapes, target_) > scalar_cost(shapes) * target_.lanes())
      return {first_statement(function_), "most of its work would have to be done lane by lane"};
    region_.lanes = choose_lanes(shapes, one_register.width, widest);
    return {};
  }

  /// Several registers for each value give the processor independent work to overlap.
  unsigned registers_per_value(const Shapes& shapes) const {
    const bool loops = !shapes.control().loops().empty();
    const unsigned pressure = register_pressure(shapes);
    // Bytes fill a register only at four times the width, and a merged atomic costs the same at any width.
    const bool wants_width = any_of(instructions(function_), [&](const Instruction& i) {
      if (isa<AtomicRMWInst>(i)) return shapes.is_uniform(accessed_address(i));
      return isa<LoadInst>(i) && i.getType()->isIntegerTy(8) && is_dense(i, shapes);
    });
    unsigned most = loops && pressure <= 2 ? 8 : loops || wants_width ? 4 : 2;
    for (const ControlTree::Node& node : shapes.control().nodes()) {
      if (node.divergent_loop) most = std::min(most, 2U);
      for (const Instruction& instruction : *node.block) {
        const Value* address = accessed_address(instruction);
        // Each lane then walks its own cache lines, and more lanes would evict each other's.
        if (address && shapes.control().loops().getLoopFor(node.block) && !shapes.is_uniform(address) &&
            !is_dense(instruction, shapes) && is_affine(address, shapes))
          most = 1;
      }
    }
    // Doubles already take two registers for each value.
    const auto is_double = [](const Instruction& i) { return i.getType()->isDoubleTy(); };
    const bool uses_doubles =
        count_if(instructions(function_), is_double) * 4 > std::ptrdiff_t{function_.getInstructionCount()};
    const unsigned fit = (target_.registers + target_.registers / 2) / pressure;
    return llvm::bit_floor(std::max(
        1U,
        std::min({most,
                  std::max(fit, uses_doubles || 2 * carried_values(shapes) >= target_.registers ? 1U : 2U),
                  size_budget / function_.getInstructionCount()})));
  }

  Lanes choose_lanes(const Shapes& shapes, unsigned register_width, unsigned widest) const {
    constexpr unsigned cache_ways = 8;
    const unsigned registers = registers_per_value(shapes);
    Lanes lanes{std::min(widest, register_width * registers)};
    // A small launch is better spread over the cores.
    while (lanes.width > register_width &&
           compilation_.facts.work_items().value_or(UINT64_MAX) / lanes.width <
               2 * std::thread::hardware_concurrency() &&
           !tiling_.grouped)
      lanes.width /= 2;
    // A narrower vector that divides the row beats a wider one that leaves many lanes off.
    while (lanes.width > register_width && multiple(0) % lanes.width != 0 &&
           alignTo(reach(0), lanes.width) > reach(0) * 1.1)
      lanes.width /= 2;
    // Ids that are uniform or contiguous across one register may not be across several.
    while (lanes.width > register_width &&
           vector_cost(analyse(lanes), target_) > 1.1 * vector_cost(shapes, target_))
      lanes.width /= 2;

    if (crowds_one_cache_set(shapes, compilation_.facts.small_memory))
      lanes.width = register_width = std::min(register_width, cache_ways);

    const unsigned rows = std::gcd<std::uint64_t>(multiple(1), 4);
    if (rows == 1 || function_.getInstructionCount() * rows > size_budget) return lanes;
    const Shapes tiled = analyse({register_width, rows});
    const bool keeps_control = none_of(tiled.control().nodes(), [&](const ControlTree::Node& node) {
      return node.divergent_loop || (tiled.control().loops().getLoopFor(node.block) && node.masked());
    });
    if (!keeps_control) return lanes;
    const unsigned pressure = register_pressure(shapes);
    if (rows == 4 && transposes(tiled) && pressure <= target_.registers / 2) return {register_width, rows};
    if (!rows_share_loads(tiled)) return lanes;
    const unsigned fit = std::max(
        1U, target_.registers * 3 / 4 /
                std::max(1U, tiled.control().loops().empty() ? pressure / 2 : carried_values(tiled)));
    if (fit == 1) return lanes;
    const unsigned chosen_rows = std::min(rows, llvm::bit_floor(fit));
    return {std::min(lanes.width, register_width * llvm::bit_floor(std::clamp(fit / chosen_rows, 1U, 2U))),
            chosen_rows};
  }

  /// The most values that any loop carries for each work-item.
  static unsigned carried_values(const Shapes& shapes) {
    unsigned most = 0;
    for (const ControlTree::Node& node : shapes.control().nodes())
      if (node.loop)
        most = std::max<unsigned>(most, count_if(node.block->phis(), [&](const PHINode& phi) {
                                    return shapes.stride(&phi).is_varying();
                                  }));
    return most;
  }

  void narrow() {
    canonicalise_control_flow(function_, compilation_.optimiser);
    // What is uniform in one vector need not be so across the row.
    const Shapes row = analyse({static_cast<unsigned>(PowerOf2Ceil(reach(0)))});
    region_.bounds =
        find_lane_bounds(function_, *parameter(function_, Param::position, tiling_.axes[0]), row);
  }

  /// Turns off the lanes of the last vector that lie beyond the row's end.
  void guard_tail() {
    const unsigned d = tiling_.axes[0];
    BasicBlock* start = &function_.front();
    IRBuilder<> b(BasicBlock::Create(function_.getContext(), "tail", &function_, start));
    auto* beyond = BasicBlock::Create(function_.getContext(), "beyond", &function_);
    b.CreateCondBr(
        b.CreateICmpSLT(parameter(function_, Param::position, d), parameter(function_, Param::extent, d)),
        start, beyond);
    b.SetInsertPoint(beyond);
    b.CreateRetVoid();
  }

  Compilation& compilation_;
  const TargetTraits& target_;
  const TileRule& tiling_;
  Region& region_;
  Function& function_;
};

}  // namespace

void plan_lanes(Compilation& compilation) {
  TileRule& tiling = compilation.layout.tiling;
  for (Region& region : compilation.regions) {
    Planner(compilation, region).plan();
    compilation.private_slots = std::max<std::uint64_t>(compilation.private_slots, region.lanes.count());
    if (tiling.grouped) continue;
    for (const auto [d, side] : zip(tiling.axes, std::array{region.lanes.width, region.lanes.rows}))
      tiling.granule[d] = std::max<std::uint64_t>(tiling.granule[d], side);
  }
}

}  // namespace kl::cpu
