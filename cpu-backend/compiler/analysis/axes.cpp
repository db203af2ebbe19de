#include "cpu-backend/compiler/analysis/axes.h"

#include "cpu-backend/compiler/compilation.h"

using namespace llvm;

namespace kl::cpu {
namespace {

Axis axis_of(const Compilation& compilation, const Function& function, unsigned level, unsigned span,
             unsigned slot_step) {
  const unsigned d = compilation.layout.tiling.axes[level];
  if (span == 1) return {};
  return {.steps = {{parameter(function, Param::position, d), 1},
                    {parameter(function, Param::private_slot), slot_step}},
          .span = span,
          .aligned = parameter(function, Param::origin, d)};
}

}  // namespace

Axis lane_axis(const Compilation& compilation, const Function& function, unsigned width) {
  return axis_of(compilation, function, 0, width, 1);
}

Axis row_axis(const Compilation& compilation, const Function& function, unsigned width, unsigned rows) {
  return axis_of(compilation, function, 1, rows, width);
}

Axis tile_axis(const Compilation& compilation, unsigned d) {
  return {.steps = {{parameter(*compilation.item, Param::position, d), 1}},
          .span = static_cast<unsigned>(PowerOf2Ceil(compilation.layout.tiling.capacity[d]))};
}

}  // namespace kl::cpu
