#include "cpu-backend/compiler/analysis/axes.h"

#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

Axis vector_axis(const TileRule& tiling, const Function& function, unsigned d, unsigned span,
                 unsigned slot_step) {
  if (span == 1) return {};
  return {.steps = {{parameter(function, Param::position, d), 1},
                    {parameter(function, Param::private_slot), slot_step}},
          .span = span,
          .aligned = parameter(function, Param::origin, d),
          .crosses_sub_groups = d != tiling.axes[0]};
}

}  // namespace

Axis lane_axis(const TileRule& tiling, const Function& function, unsigned width) {
  return vector_axis(tiling, function, tiling.axes[0], width, 1);
}

std::array<Axis, 2> vector_axes(const TileRule& tiling, const Function& function, Lanes lanes) {
  return {lane_axis(tiling, function, lanes.width),
          vector_axis(tiling, function, tiling.axes[1], lanes.rows, lanes.width)};
}

Axis tile_axis(const TileRule& tiling, const Function& function, unsigned d) {
  return {.steps = {{parameter(function, Param::position, d), 1}},
          .span = static_cast<unsigned>(PowerOf2Ceil(tiling.capacity[d])),
          .crosses_sub_groups = d != tiling.axes[0]};
}

std::array<Axis, 2> plane_axes(const TileRule& tiling, const Function& function) {
  return {tile_axis(tiling, function, tiling.axes[0]), tile_axis(tiling, function, tiling.axes[1])};
}

Axis subroutine_axis(const Function& subroutine, unsigned width, function_ref<bool(const Argument&)> varies) {
  Axis axis{.span = width};
  for (const Argument& parameter : subroutine.args())
    if (varies(parameter))
      axis.varying.push_back(&parameter);
    else if (is_own_memory(parameter))
      axis.steps.emplace_back(&parameter, shared_word);
  return axis;
}

}  // namespace kl::cpu
