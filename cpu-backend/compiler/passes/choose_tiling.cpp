#include "cpu-backend/compiler/passes/choose_tiling.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

constexpr std::uint64_t unknown_reach = UINT32_MAX;
constexpr Extent unoptimised_tile{4096, 64, 16};
// Factors on the cost of lanes along a dimension other than the first. Programs lay their data out for the
// first unless the code plainly shows otherwise, and the others are often short.
constexpr double doubt_of_later_dimension = 1.2;
constexpr double doubt_of_unknown_dimension = 2;

/// Looks through casts that keep at least 32 bits.
Value* uncast(Value* value) {
  while (isa<ZExtInst, SExtInst, TruncInst>(value) && value->getType()->getScalarSizeInBits() >= 32)
    value = cast<CastInst>(value)->getOperand(0);
  return value;
}

void recognise_global_ids(Function& item, const Specialisation& facts) {
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction& sum : instructions(item)) {
    if (sum.getOpcode() != Instruction::Add || !sum.getType()->isIntegerTy()) continue;
    for (unsigned d = 0; d < 3; ++d) {
      for (unsigned side = 0; side < 2; ++side) {
        Value* group = nullptr;
        if (uncast(sum.getOperand(side)) != parameter(item, Param::position, d) ||
            !match(uncast(sum.getOperand(1 - side)),
                   m_c_Mul(m_Value(group), m_SpecificInt(facts.local[d]))) ||
            uncast(group) != parameter(item, Param::group_id, d))
          continue;
        sum.replaceAllUsesWith(
            IRBuilder<>(&sum).CreateZExtOrTrunc(parameter(item, Param::global_index, d), sum.getType()));
        replaced.emplace_back(&sum);
      }
    }
  }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

bool observes_groups(const Function& item) {
  for (unsigned d = 0; d < 3; ++d)
    if (!parameter(item, Param::position, d)->use_empty() ||
        !parameter(item, Param::group_id, d)->use_empty())
      return true;
  // A generic pointer to a local variable is a constant, whose type hides where it points.
  for (const GlobalVariable& variable : item.getParent()->globals())
    if (variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::local) && variable.isConstantUsed())
      return true;
  return any_of(instructions(item), [&](const Instruction& instruction) {
    return is_barrier(instruction) || any_of(instruction.operands(), [](const Value* operand) {
             return operand->getType()->isPointerTy() && operand->getType()->getPointerAddressSpace() ==
                                                             static_cast<unsigned>(AddressSpace::local);
           });
  });
}

/// Replaces each global index with the tile's origin plus the position in the tile.
void express_global_ids(Function& item, bool grouped, const Extent& capacity) {
  IRBuilder<> b(&*item.front().getFirstNonPHIOrDbgOrAlloca());
  for (unsigned d = 0; d < 3; ++d) {
    Argument* index = parameter(item, Param::global_index, d);
    Argument* position = parameter(item, Param::position, d);
    position->addAttr(Attribute::get(item.getContext(), Attribute::Range,
                                     ConstantRange(APInt(32, 0), APInt(32, capacity[d]))));
    if (index->use_empty()) continue;
    Value* id = parameter(item, Param::origin, d);
    if (grouped)
      id = b.CreateMul(parameter(item, Param::group_id, d), ConstantInt::get(index->getType(), capacity[d]),
                       "",
                       /*HasNUW=*/true, /*HasNSW=*/true);
    if (capacity[d] > 1)
      id = b.CreateAdd(id, b.CreateZExt(position, index->getType()), "", /*HasNUW=*/true, /*HasNSW=*/true);
    index->replaceAllUsesWith(id);
  }
}

class TileChooser {
public:
  TileChooser(const WorkItem& item, const LaunchContext& context)
      : function_(*item.function), grouped_(item.grouped), context_(context) {}

  /// Puts first the dimension along which vectors cost least for each work-item.
  std::array<unsigned, 3> order_axes() const {
    std::array<unsigned, 3> axes{0, 1, 2};
    std::ranges::stable_partition(axes, [&](unsigned d) { return reach(d) > 1; });
    std::ranges::stable_partition(axes, [&](unsigned d) { return matters(d); });
    if (!matters(axes[1])) return axes;

    std::array<double, 3> costs{};
    for (unsigned d = 0; d < 3; ++d) {
      costs[d] = matters(d) ? cost_along(d) : std::numeric_limits<double>::infinity();
      if (d != axes[0])
        costs[d] *= reach(d) == unknown_reach ? doubt_of_unknown_dimension : doubt_of_later_dimension;
    }
    auto* best = std::ranges::min_element(axes, {}, [&](unsigned d) { return costs[d]; });
    std::rotate(axes.begin(), best, best + 1);
    return axes;
  }

  /// The largest tile of a kernel that cannot observe its groups.
  Extent free_capacity(const std::array<unsigned, 3>& axes) const {
    Extent sides = unoptimised_tile;
    if (context_.options.optimise) {
      const Shapes shapes(function_, {axis_along(axes[0]), axis_along(axes[1])}, context_.facts.small_memory);
      sides = free_tile_sides(shapes, matters(axes[1]));
    }
    Extent capacity{};
    for (const auto [d, side] : zip(axes, sides)) capacity[d] = std::min(side, PowerOf2Ceil(reach(d)));
    return capacity;
  }

private:
  /// How many work-items lie along dimension `d` of a tile at best.
  std::uint64_t reach(unsigned d) const {
    return grouped_ ? context_.facts.local[d] : context_.facts.global[d].value_or(unknown_reach);
  }

  const Argument* id(unsigned d) const {
    return parameter(function_, grouped_ ? Param::position : Param::global_index, d);
  }

  /// A dimension that the kernel never asks about may well have size 1, whatever is known of it.
  bool matters(unsigned d) const { return reach(d) > 1 && !id(d)->use_empty(); }

  Axis axis_along(unsigned d) const {
    const unsigned span = std::min<std::uint64_t>(PowerOf2Ceil(reach(d)), context_.target.traits().lanes());
    return {.steps = {{id(d), 1}}, .span = span};
  }

  /// Of one work-item, with the lanes along dimension `d`.
  double cost_along(unsigned d) const {
    const Axis axis = axis_along(d);
    const Shapes shapes(function_, axis, context_.facts.small_memory);
    return vector_cost(shapes, context_.target.traits()) / std::min<std::uint64_t>(axis.span, reach(d));
  }

  Function& function_;
  bool grouped_;
  const LaunchContext& context_;
};

}  // namespace

void find_groups(WorkItem& stage, const LaunchContext& context) {
  if (context.facts.narrow_ids && !stage.flat && context.bundle == 0)
    recognise_global_ids(*stage.function, context.facts);
  stage.grouped = stage.sub_group != 0 || context.bundle != 0 || observes_groups(*stage.function);
  if (!stage.grouped) return;
  stage.needs_local_size = true;
  express_global_ids(*stage.function, /*grouped=*/true, context.group_positions(stage.flat));
}

TiledItem choose_tiling(WorkItem item, const LaunchContext& context) {
  const TileChooser chooser(item, context);
  TileRule tiling{.grouped = item.grouped,
                  .sub_group = item.sub_group,
                  .flat = item.flat,
                  .bundle = context.bundle,
                  .is_joined = context.joined.has_value(),
                  .row_length = item.row_length};
  if (context.options.optimise) {
    canonicalise_control_flow(*item.function, context.optimiser, item.runs_singly);
    if (item.sub_group == 0 && tiling.bundle == 0) tiling.axes = chooser.order_axes();
  }
  if (item.grouped) {
    tiling.capacity = context.group_positions(item.flat);
    tiling.granule = context.facts.local;
    if (tiling.bundle != 0) tiling.granule[0] *= tiling.bundle;
  } else {
    tiling.capacity = chooser.free_capacity(tiling.axes);
    express_global_ids(*item.function, /*grouped=*/false, tiling.capacity);
  }
  return {.module = std::move(item.module),
          .function = item.function,
          .tiling = tiling,
          .needs_local_size = item.needs_local_size,
          .runs_singly = item.runs_singly,
          .has_own_vectors = item.has_own_vectors,
          .doubts = item.doubts,
          .alias_classes = std::move(item.alias_classes),
          .memory = {.private_bytes = item.shared_bytes}};
}

}  // namespace kl::cpu
