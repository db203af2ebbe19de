#include "cpu-backend/compiler/tiling.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <utility>

namespace kl::cpu {
namespace {

/// Several tasks for each thread even out tasks of unequal length.
constexpr std::uint64_t tasks_per_thread = 8;
/// Kernels written for GPUs size their local arrays for groups of at most this many work-items.
constexpr std::uint64_t usual_group_size = 256;

/// The largest divisor of `size` up to `limit`, preferring one that fills whole vectors.
std::uint64_t best_divisor(std::uint64_t size, std::uint64_t limit) {
  for (std::uint64_t step : {16, 8, 1})
    for (std::uint64_t n = std::min(size, limit) / step * step; n > 0; n -= step)
      if (size % n == 0) return n;
  return 1;
}

}  // namespace

LaunchGeometry cut_into_tiles(const TileRule& rule, NdRange range, unsigned threads) {
  if (rule.is_joined)
    for (unsigned d = 0; d < 3; ++d) range.global[d] /= std::exchange(range.local[d], 1);
  if (rule.row_length != 0)
    range.global = {rule.row_length, llvm::divideCeil(range.global[0], rule.row_length), 1};
  LaunchGeometry geometry{.range = range};
  const auto cut = [&](unsigned d, std::uint64_t pieces) {
    geometry.tile[d] = llvm::alignTo(llvm::divideCeil(range.global[d], pieces), rule.granule[d]);
    geometry.tiles[d] = llvm::divideCeil(range.global[d], geometry.tile[d]);
  };
  for (unsigned d = 0; d < 3; ++d) cut(d, llvm::divideCeil(range.global[d], rule.sides()[d]));
  if (rule.grouped || threads <= 1) return geometry;

  // Outer dimensions are cut first, since long rows stream best. Rows are cut only to feed idle threads,
  // or when they stay long.
  constexpr std::uint64_t long_row = 256;
  for (unsigned level = 3; level-- > 0;) {
    const unsigned d = rule.axes[level];
    const std::uint64_t others = volume(geometry.tiles) / geometry.tiles[d];
    std::uint64_t pieces = llvm::divideCeil(threads * tasks_per_thread, others);
    if (level == 0) {
      const std::uint64_t least = llvm::divideCeil(threads, others);
      pieces = std::clamp(range.global[d] / long_row / least * least, least, pieces);
    }
    if (pieces > geometry.tiles[d]) cut(d, pieces);
  }
  return geometry;
}

Extent default_local_size(const NdRange& range, unsigned threads) {
  std::uint64_t room = std::clamp<std::uint64_t>(volume(range.global) / threads, 1, usual_group_size);
  Extent local{1, 1, 1};
  for (unsigned d = 0; d < 3; ++d) {
    // Leaving room for a few rows lets neighbours along the next dimension share their loads.
    const bool leave_rows = d == 0 && range.global[1] > 1 && room >= 64;
    local[d] = best_divisor(range.global[d], leave_rows ? room / 4 : room);
    room /= local[d];
  }
  return local;
}

}  // namespace kl::cpu
