#include "cpu-backend/compiler/passes/plan_lanes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

#include <numeric>
#include <thread>

#include "cpu-backend/builtins/sub_group_call.h"
#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/analysis/lane_bounds.h"
#include "cpu-backend/compiler/analysis/lane_choice.h"
#include "cpu-backend/compiler/analysis/obstacles.h"
#include "cpu-backend/compiler/analysis/strand_choice.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"
#include "cpu-backend/compiler/passes/interleave_strands.h"
#include "cpu-backend/compiler/passes/mask_first.h"
#include "cpu-backend/compiler/passes/settle_flags.h"
#include "cpu-backend/compiler/passes/tune_scalar_code.h"
#include "cpu-backend/compiler/vectoriser/combine_accesses.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr unsigned min_width = 4;
constexpr unsigned max_width = 64;
/// How far the model's estimate of what lanes gain on an irregular region may be out.
constexpr double sure_gain = 6;
/// Between these estimates, either choice is often twice as fast as the other.
constexpr double least_toss_up = 0.85;
constexpr double greatest_toss_up = 2.3;
/// In costs, of which a core gets through this many in about a millisecond.
constexpr double long_launch = 5e6;
/// Every lane needs its own copy of the private arrays.
constexpr std::uint64_t max_private_bytes = 64 << 10;
/// More would not fit the registers, and fewer leave most of a load's latency bare.
constexpr unsigned usual_strands = 4;
/// The last work-items of each tile finish alone.
constexpr unsigned min_strand_items = 16;

constexpr const char* was_asked_for = "the options ask for that";

/// The first statement of the region proper, past the prologue that it shares with the others.
DebugLoc first_statement(const Function& function) {
  for (const Instruction& instruction : instructions(function))
    if (const DebugLoc& at = instruction.getDebugLoc();
        at && at.getLine() && instruction.mayReadOrWriteMemory())
      return at;
  return {};
}

/// Code for GPUs marks local memory as volatile where it relies on neighbours' running in step. Its results
/// could depend on the width, which must then stay the same.
bool counts_on_lock_step(const Region& region) {
  return any_of(instructions(region.function), [](const Instruction& instruction) {
    return instruction.isVolatile() && !is_issued_lane_by_lane(instruction);
  });
}

class Planner {
public:
  Planner(Regions& stage, const LaunchContext& context, Region& region)
      : stage_(stage),
        context_(context),
        target_(context.target.traits()),
        tiling_(stage.tiling),
        region_(region),
        function_(*region.function) {}

  void plan() {
    const Obstacle obstacle = has_sub_group_calls(function_) ? fit_sub_group() : choose();
    if (context_.options.optimise && tiling_.grouped && reach(0) > region_.lanes.width &&
        region_.lanes.rows == 1)
      narrow();
    if (obstacle.reason) {
      const bool lanes_are_free =
          reach(0) < min_width || context_.lacks_items(tiling_.grouped) || stage_.runs_singly;
      if (context_.options.optimise && region_.bounds.empty() && !take_strands() && may_vectorise() &&
          lanes_are_free)
        vectorise_own_loops();
      context_.remarks.add(obstacle.where, RemarkKind::scalar,
                           Twine("runs one work-item at a time: ") + obstacle.reason);
      return;
    }
    remark_on_lanes();
    if (multiple(0) % region_.lanes.width != 0) guard_tail();
  }

private:
  void remark_on_lanes() const {
    const DebugLoc start = first_statement(function_);
    if (!start && &region_ != &stage_.list.front()) return;
    const auto [width, rows] = region_.lanes;
    std::string text = formatv("vectorised {0} work-items wide along dimension {1}", width, tiling_.axes[0]);
    if (tiling_.bundle != 0 || tiling_.is_joined) text += ", one from each of as many work-groups";
    if (rows > 1) text += formatv(", {0} rows at a time", rows).str();
    context_.remarks.add(start, RemarkKind::vectorised, text);
  }

  /// Notes whether strands may pay, and gives where they would take turns.
  Instruction* consider_strands() {
    if (reach(0) * reach(1) * reach(2) < min_strand_items || context_.lacks_items(tiling_.grouped))
      return nullptr;
    const StrandLoop loop = find_strand_loop(function_, target_.costs);
    stage_.doubts.strands |= loop.has_idle_slots && context_.options.vector_width == 0;
    return loop.has_idle_slots || context_.options.strands != 0 ? loop.cut : nullptr;
  }

  bool take_strands() {
    Instruction* cut = consider_strands();
    const unsigned asked = context_.options.strands;
    if (!cut || (asked == 0 && context_.tactic.mode != Tactic::Mode::strands)) return false;
    region_.strands = asked != 0 ? asked : usual_strands;
    context_.remarks.add(cut->getDebugLoc(), RemarkKind::schedule,
                         Twine(region_.strands) + " work-items take turns at this loop's iterations");
    interleave_strands(region_, *cut, tiling_, context_.optimiser);
    return true;
  }

  const char* why_tactic() const {
    return context_.options.tactic ? was_asked_for : "that was measured to be faster";
  }

  bool may_vectorise() const { return context_.options.vectorise && context_.options.vector_width != 1; }

  void vectorise_own_loops() {
    // Hints against unrolling would also keep a loop to one register for each value.
    for (BasicBlock& block : function_) block.getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    context_.optimiser.run(
        function_, "simplifycfg<hoist-common-insts;sink-common-insts>,combine,loop(indvars),loop-vectorize");
    // In irregular code its shuffles lengthen the chains that branches wait for.
    if (!context_.tactic.is_scalar()) context_.optimiser.run(function_, "slp-vectorizer");
  }

  /// The most work-items along an axis of a tile.
  std::uint64_t reach(unsigned level) const { return tiling_.capacity[tiling_.axes[level]]; }

  /// A number that divides every tile's extent along an axis, if tiles are cut to suit.
  std::uint64_t multiple(unsigned level) const {
    const Specialisation& facts = context_.facts;
    const unsigned d = tiling_.axes[level];
    if (!tiling_.grouped) return std::min(reach(level), facts.granule[d]);
    if (tiling_.bundle != 0)
      return level > 0 ? reach(level)
                       : std::gcd(reach(0), facts.global[0].value_or(facts.local[0]) / facts.local[0]);
    if (tiling_.flat) return is_contained(facts.remainders, true) ? 1 : reach(level);
    return facts.remainders[d] ? std::gcd(reach(level), facts.granule[d]) : reach(level);
  }

  Shapes analyse(Lanes lanes) const {
    return {function_, vector_axes(tiling_, function_, lanes), context_.facts.small_memory};
  }

  /// A sub-group is one vector, whatever that costs.
  Obstacle fit_sub_group() {
    canonicalise_control_flow(function_, context_.optimiser);
    settle_poison_flags(function_, context_.facts.small_memory);
    region_.lanes = {tiling_.sub_group};
    for (const Instruction& instruction : instructions(function_))
      if (!has_wide_type(instruction))
        throw CompileError("a kernel with sub-group functions uses a nested struct as one value");
    if (combine_accesses(function_, analyse(region_.lanes), context_.facts))
      context_.optimiser.run(function_, "dce");
    return {};
  }

  Obstacle choose() {
    const CodeOptions& options = context_.options;
    if (!options.optimise) return {{}, "optimisation is off"};
    if (!may_vectorise()) return {{}, was_asked_for};
    if (stage_.runs_singly)
      return {{},
              context_.tactic.is_scalar() ? why_tactic() : "its own vector types already fill the registers"};
    if (reach(0) < min_width - 1 || context_.lacks_items(stage_.tiling.grouped))
      return {{},
              tiling_.grouped ? "the work-groups are too small to fill a vector"
                              : "there are too few work-items to give each core a vector"};
    if (is_huge(function_)) return {{}, "it has so many branches that vectorising would take too long"};
    if (stage_.memory.private_bytes > max_private_bytes)
      return {{}, "its private arrays are too large to have a copy for each lane"};

    canonicalise_control_flow(function_, context_.optimiser);
    mask_before_shifting(function_);
    settle_poison_flags(function_, context_.facts.small_memory);
    const unsigned widest = std::clamp<unsigned>(PowerOf2Ceil(reach(0)), min_width, max_width);
    const Lanes one_register{std::min(target_.lanes(), widest)};
    {
      const Shapes before = analyse(one_register);
      if (Obstacle obstacle = find_obstacle(before); obstacle.reason) return obstacle;
      if (combine_accesses(function_, before, context_.facts)) context_.optimiser.run(function_, "dce");
    }
    if (options.vector_width != 0) {
      region_.lanes = {std::clamp<unsigned>(llvm::bit_floor(options.vector_width), min_width, widest)};
      return {};
    }
    const Shapes shapes = analyse(one_register);
    const double alone = scalar_cost(shapes, target_);
    const double gain = alone * target_.lanes() / vector_cost(shapes, target_);
    const bool irregular = is_irregular(shapes, target_);
    const Tactic tactic = context_.tactic;
    Doubts& doubts = stage_.doubts;
    // Nor can the model tell what spills cost.
    doubts.is_irregular |= irregular || register_pressure(shapes) > 2 * target_.registers;
    const bool is_close = irregular && gain < sure_gain;
    doubts.is_toss_up |= irregular && is_toss_up(gain, alone);
    if (is_close && tactic.is_scalar()) return {first_statement(function_), why_tactic()};
    if (gain < 1 && tactic.mode != Tactic::Mode::lanes) {
      doubts.lanes |= gain * sure_gain > 1;
      // This code was prepared for lanes.
      doubts.scalar |= stage_.list.size() == 1;
      return {first_statement(function_), "most of its work would have to be done lane by lane"};
    }
    doubts.scalar |= is_close;
    if (is_close) consider_strands();
    region_.lanes = choose_lanes(function_, tiling_, target_, limits(widest), shapes);
    resize(tactic.doublings, widest);
    return {};
  }

  bool is_toss_up(double gain, double item_cost) const {
    // The first launch waits for both, and lanes take longer to compile than scalar code. So do a group's
    // many loops, if LLVM vectorises each.
    const unsigned most_instructions = gain < 1 || tiling_.is_joined ? 400 : 1500;
    return gain > least_toss_up && gain < greatest_toss_up &&
           stage_.module->getInstructionCount() <= most_instructions &&
           item_cost * static_cast<double>(context_.facts.work_items().value_or(0)) > long_launch;
  }

  void resize(int doublings, unsigned widest) {
    const unsigned narrowest = std::max(min_width, target_.lanes() / 2);
    unsigned& width = region_.lanes.width;
    const auto can_widen = [&] { return 2 * width <= widest; };
    for (; doublings > 0 && can_widen(); --doublings) width *= 2;
    for (; doublings < 0 && width > narrowest; ++doublings) width /= 2;
    stage_.doubts.wider |= can_widen();
    stage_.doubts.narrower |= width > narrowest;
  }

  LaneLimits limits(unsigned widest) const {
    LaneLimits limits{.widest = widest,
                      .row_length = reach(0),
                      .row_multiple = multiple(0),
                      .height_multiple = multiple(1),
                      .small_memory = context_.facts.small_memory};
    // A small launch is better spread over the cores, two vectors or more to each.
    if (const auto items = context_.facts.work_items(); items && !tiling_.grouped)
      limits.thread_share = *items / (2 * std::max(1U, std::thread::hardware_concurrency()));
    return limits;
  }

  void narrow() {
    canonicalise_control_flow(function_, context_.optimiser);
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

  Regions& stage_;
  const LaunchContext& context_;
  const TargetTraits& target_;
  const TileRule& tiling_;
  Region& region_;
  Function& function_;
};

}  // namespace

void plan_lanes(Regions& stage, const LaunchContext& context) {
  TileRule& tiling = stage.tiling;
  if (tiling.is_joined)
    context.remarks.add(
        {}, RemarkKind::schedule,
        "each small work-group runs as one work-item, without barriers, and its local memory is private");
  for (Region& region : stage.list) {
    Planner(stage, context, region).plan();
    stage.memory.private_slots =
        std::max<std::uint64_t>({stage.memory.private_slots, region.lanes.count(), region.strands});
    if (tiling.grouped) continue;
    for (const auto [d, side] : zip(tiling.axes, std::array{region.lanes.width, region.lanes.rows}))
      tiling.granule[d] = std::max<std::uint64_t>(tiling.granule[d], side);
  }
  if (stage.has_own_vectors && context.options.optimise && !context.lacks_items(tiling.grouped))
    (stage.runs_singly ? stage.doubts.lanes : stage.doubts.scalar) = stage.doubts.is_irregular = true;
  if (context.options.optimise) tune_scalar_code(stage, context);
  if (any_of(stage.list, counts_on_lock_step)) stage.doubts = {};
}

}  // namespace kl::cpu
