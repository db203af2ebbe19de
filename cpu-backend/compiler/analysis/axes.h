#pragma once

#include "cpu-backend/compiler/analysis/shapes.h"
#include "cpu-backend/compiler/ir/region.h"
#include "cpu-backend/compiler/tiling.h"

namespace kl::cpu {

// Each `function` has the parameters of `Param`.

/// The axis of `width` neighbouring lanes.
Axis lane_axis(const TileRule& tiling, const llvm::Function& function, unsigned width);

/// That axis, and the axis of the neighbouring rows of lanes.
std::array<Axis, 2> vector_axes(const TileRule& tiling, const llvm::Function& function, Lanes lanes);

/// The axis of a whole tile's work-items along dimension `d`.
Axis tile_axis(const TileRule& tiling, const llvm::Function& function, unsigned d);

/// The axes of a whole tile's rows and columns.
std::array<Axis, 2> plane_axes(const TileRule& tiling, const llvm::Function& function);

/// Along `width` lanes that call `subroutine` together. The parameters that do not vary are uniform.
Axis subroutine_axis(const llvm::Function& subroutine, unsigned width,
                     llvm::function_ref<bool(const llvm::Argument&)> varies);

}  // namespace kl::cpu
