#include "cpu-backend/compiler/tiling.h"

#include <gtest/gtest.h>

#include <random>

namespace kl::cpu {
namespace {

TEST(Tiling, TilesCoverTheRangeWithinTheRule) {
  const TileRule rule{.grouped = false, .axes = {1, 0, 2}, .capacity = {32, 128, 1}, .granule = {4, 16, 1}};
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const NdRange range{.global = {random() % 300 + 1, random() % 3000 + 1, random() % 3 + 1}};
    const LaunchGeometry geometry = cut_into_tiles(rule, range, random() % 40 + 1);
    for (unsigned d = 0; d < 3; ++d) {
      ASSERT_LE(geometry.tile[d], rule.capacity[d]);
      ASSERT_EQ(geometry.tile[d] % rule.granule[d], 0);
      ASSERT_GE(geometry.tile[d] * geometry.tiles[d], range.global[d]);
      ASSERT_LT(geometry.tile[d] * (geometry.tiles[d] - 1), range.global[d]);
    }
  }
}

TEST(Tiling, ASmallLaunchStillFeedsEveryThread) {
  const TileRule rule{.grouped = false, .capacity = {4096, 1, 1}, .granule = {16, 1, 1}};
  EXPECT_EQ(cut_into_tiles(rule, {.global = {256, 1, 1}}, 16).tiles[0], 16);
}

TEST(Tiling, DefaultGroupsDivideTheRangeAndFillVectors) {
  EXPECT_EQ(default_local_size({.global = {1 << 20, 1, 1}}, 2), (Extent{256, 1, 1}));
  EXPECT_EQ(default_local_size({.global = {1000, 1, 1}}, 2), (Extent{200, 1, 1}));
  EXPECT_EQ(default_local_size({.global = {1009, 1, 1}}, 2), (Extent{1, 1, 1}));
  EXPECT_EQ(default_local_size({.global = {512, 512, 1}}, 2), (Extent{64, 4, 1}));
}

}  // namespace
}  // namespace kl::cpu
