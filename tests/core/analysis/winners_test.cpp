#include "core/analysis/winners.h"

#include <gtest/gtest.h>

namespace kl {
namespace {

Cell timed(const std::string& device, Values tuning, double time) {
  Cell cell{.experiment = "e",
            .variant = "k",
            .tuning = std::move(tuning),
            .device = device,
            .status = time > 0 ? Status::ok : Status::build_failed};
  if (time > 0) cell.samples_ns = {time};
  return cell;
}

TEST(Winners, ParametersAreRankedByWhatTheyChange) {
  Results results;
  for (int i = 0; i < 64; ++i) {
    const int idle = i % 4;
    const int slight = i / 4 % 4;
    const int great = i / 16;
    if (i % 7 != 3)
      results.cells.push_back(timed("a", {{"idle", idle}, {"slight", slight}, {"great", great}},
                                    great == 3 ? 0 : (10 + slight) * (3 - great)));
  }
  const Analysis analysis(results);
  const std::vector<Influence> influences = find_influences(analysis, find_winners(analysis, "e").at(0));
  ASSERT_EQ(influences.size(), 3);
  EXPECT_EQ(influences[0].parameter, "great");
  EXPECT_NEAR(influences[0].ratio, 3, 0.1);
  EXPECT_EQ(find_value(results.cells[influences[0].never_worked.at(0)].tuning, "great"), 3);
  EXPECT_NEAR(influences[1].ratio, 1.3, 0.05);
  EXPECT_TRUE(influences[1].as_good.empty());
  EXPECT_NEAR(influences[2].ratio, 1, 0.02);
  EXPECT_EQ(influences[2].as_good.size(), 3);
}

TEST(Winners, AParameterIsNotBlamedForAnothersSlowTry) {
  const Results results{
      .cells = {timed("a", {{"idle", 0}, {"size", 1}}, 100), timed("a", {{"idle", 1}, {"size", 2}}, 101),
                timed("a", {{"idle", 1}, {"size", 3}}, 900), timed("a", {{"idle", 0}, {"size", 4}}, 120)}};
  const Analysis analysis(results);
  const std::vector<Influence> influences = find_influences(analysis, find_winners(analysis, "e").at(0));
  EXPECT_EQ(influences.at(1).parameter, "idle");
  EXPECT_LE(influences[1].ratio, 1.01);
}

TEST(Winners, AValueIsNotBlamedForAnothersFailure) {
  const Results results{.cells = {timed("a", {{"idle", 0}, {"size", 1}}, 100),
                                  timed("a", {{"idle", 1}, {"size", 2}}, 0),
                                  timed("a", {{"idle", 0}, {"size", 2}}, 0)}};
  const Analysis analysis(results);
  for (const Influence& influence : find_influences(analysis, find_winners(analysis, "e").at(0)))
    EXPECT_EQ(influence.never_worked.size(), influence.parameter == "size" ? 1 : 0);
}

TEST(Winners, TheCompromiseNeedNotWinAnywhere) {
  const Results results{.cells = {timed("a", {{"t", 1}}, 10), timed("a", {{"t", 2}}, 12),
                                  timed("a", {{"t", 3}}, 40), timed("b", {{"t", 1}}, 40),
                                  timed("b", {{"t", 2}}, 11), timed("b", {{"t", 3}}, 10)}};
  const Analysis analysis(results);
  EXPECT_EQ(find_compromises(analysis, "e").at(0).cells, (Cells{4, 1}));
  EXPECT_EQ(best_rival(analysis, 4), 5);
  EXPECT_EQ(find_winners(analysis, "e").at(1).start, 3);
}

}  // namespace
}  // namespace kl
