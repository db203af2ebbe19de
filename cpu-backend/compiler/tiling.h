#pragma once

#include <array>

#include "cpu-backend/compiler/launch.h"

namespace kl::cpu {

/// How a version wants its launches cut into tasks.
struct TileRule {
  /// Whether the kernel can observe its work-groups. If so, a tile is one group; if not, any box will do.
  bool grouped = true;
  /// The dimensions from the innermost work-item loop outwards. Vector lanes lie along the first.
  std::array<unsigned, 3> axes{0, 1, 2};
  Extent capacity{1, 1, 1};  ///< the largest tile
  Extent granule{1, 1, 1};   ///< a free tile's sides are multiples of these
  /// The size of a sub-group if the kernel operates on them, and otherwise 0. Lanes then lie along dimension
  /// 0.
  unsigned sub_group = 0;
  /// Whether a group is run as one row, because sub-groups span its rows. Its true sides are in `granule`.
  bool flat = false;
  /// If not 0, a tile is a bundle of this many small groups, neighbours along dimension 0. Each has one lane,
  /// and each row of the tile is one linear local id. The bundle's true sides are in `granule`.
  unsigned bundle = 0;
  /// Whether each small group has become one work-item, so that the range is one of groups.
  bool is_joined = false;
  /// If not 0, a range of one dimension is folded into rows of this length, the last of which may reach
  /// beyond it.
  std::uint64_t row_length = 0;

  bool operator==(const TileRule&) const = default;
  /// The part of the index space that the largest tile covers.
  const Extent& sides() const { return flat || bundle != 0 ? granule : capacity; }
};

/// Cuts `range` into tiles, enough of them to keep `threads` busy where the rule allows.
LaunchGeometry cut_into_tiles(const TileRule& rule, NdRange range, unsigned threads);

/// A local size that divides the global size, fills vectors, and leaves groups for every thread.
Extent default_local_size(const NdRange& range, unsigned threads);

}  // namespace kl::cpu
