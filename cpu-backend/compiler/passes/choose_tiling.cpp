#include "cpu-backend/compiler/passes/choose_tiling.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/compilation.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

constexpr std::uint64_t unknown_reach = UINT32_MAX;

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
  return any_of(instructions(item), [&](const Instruction& instruction) {
    return is_barrier(instruction) || any_of(instruction.operands(), [](const Value* operand) {
             return operand->getType()->isPointerTy() && operand->getType()->getPointerAddressSpace() ==
                                                             static_cast<unsigned>(AddressSpace::local);
           });
  });
}

/// Replaces each global index with the tile's origin plus the position in the tile.
void express_global_ids(Compilation& compilation) {
  Function& item = *compilation.item;
  const TileRule& tiling = compilation.layout.tiling;
  IRBuilder<> b(&*item.front().getFirstNonPHIOrDbgOrAlloca());
  for (unsigned d = 0; d < 3; ++d) {
    Argument* index = parameter(item, Param::global_index, d);
    Argument* position = parameter(item, Param::position, d);
    position->addAttr(Attribute::get(item.getContext(), Attribute::Range,
                                     ConstantRange(APInt(32, 0), APInt(32, tiling.capacity[d]))));
    if (index->use_empty()) continue;
    Value* origin = parameter(item, Param::origin, d);
    if (tiling.grouped)
      origin = b.CreateMul(parameter(item, Param::group_id, d),
                           ConstantInt::get(index->getType(), tiling.capacity[d]), "", true, true);
    index->replaceAllUsesWith(
        tiling.capacity[d] == 1
            ? origin
            : b.CreateAdd(origin, b.CreateZExt(position, index->getType()), "", true, true));
  }
}

/// How many work-items lie along dimension `d` of a tile at best.
std::uint64_t reach(const Compilation& compilation, unsigned d) {
  if (compilation.layout.tiling.grouped) return compilation.facts.local[d];
  return compilation.facts.global[d].value_or(unknown_reach);
}

Axis axis_along(const Compilation& compilation, unsigned d) {
  const Param id = compilation.layout.tiling.grouped ? Param::position : Param::global_index;
  const unsigned span =
      std::min<std::uint64_t>(PowerOf2Ceil(reach(compilation, d)), compilation.target.traits().lanes());
  return {.steps = {{parameter(*compilation.item, id, d), 1}}, .span = span};
}

/// Puts first the dimension along which vectors cost least for each work-item.
void order_axes(Compilation& compilation) {
  std::array<double, 3> costs{};
  auto& axes = compilation.layout.tiling.axes;
  // A dimension that the kernel never asks about may well have size 1, whatever is known of it.
  const auto matters = [&](unsigned d) {
    return reach(compilation, d) > 1 && !axis_along(compilation, d).steps.front().first->use_empty();
  };
  std::ranges::stable_partition(axes, [&](unsigned d) { return reach(compilation, d) > 1; });
  std::ranges::stable_partition(axes, matters);
  if (!matters(axes[1])) return;
  for (unsigned d = 0; d < 3; ++d) {
    costs[d] = std::numeric_limits<double>::infinity();
    if (!matters(d)) continue;
    const Axis axis = axis_along(compilation, d);
    const Shapes shapes(*compilation.item, axis, compilation.facts.small_memory);
    // Programs lay their data out for dimension 0 unless the code plainly shows otherwise, and the others are
    // often short.
    const double doubt = d == axes[0] ? 1 : reach(compilation, d) == unknown_reach ? 2 : 1.2;
    costs[d] = doubt * vector_cost(shapes, compilation.target.traits()) /
               std::min<std::uint64_t>(axis.span, reach(compilation, d));
  }
  auto* best = std::ranges::min_element(axes, {}, [&](unsigned d) { return costs[d]; });
  std::rotate(axes.begin(), best, best + 1);
}

void bound_free_tile(Compilation& compilation) {
  TileRule& tiling = compilation.layout.tiling;
  const auto [x, y, z] = tiling.axes;
  Extent sides{4096, 64, 16};
  if (compilation.options.optimise) {
    const Shapes shapes(*compilation.item, {axis_along(compilation, x), axis_along(compilation, y)},
                        compilation.facts.small_memory);
    sides = free_tile_sides(shapes, reach(compilation, y) > 1 &&
                                        !parameter(*compilation.item, Param::global_index, y)->use_empty());
  }
  for (unsigned level = 0; level < 3; ++level)
    tiling.capacity[tiling.axes[level]] =
        std::min(sides[level], PowerOf2Ceil(reach(compilation, tiling.axes[level])));
}

}  // namespace

void find_groups(Compilation& compilation) {
  if (compilation.facts.narrow_ids) recognise_global_ids(*compilation.item, compilation.facts);
  TileRule& tiling = compilation.layout.tiling;
  tiling.grouped = observes_groups(*compilation.item);
  if (!tiling.grouped) return;
  compilation.layout.needs_local_size = true;
  tiling.capacity = tiling.granule = compilation.facts.local;
  express_global_ids(compilation);
}

void choose_tiling(Compilation& compilation) {
  if (compilation.options.optimise) {
    canonicalise_control_flow(*compilation.item, compilation.optimiser);
    order_axes(compilation);
  }
  if (compilation.layout.tiling.grouped) return;
  bound_free_tile(compilation);
  express_global_ids(compilation);
}

}  // namespace kl::cpu
