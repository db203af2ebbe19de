// The analyses that only steer choices.

#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/analysis/lane_choice.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "tests/cpu-backend/passes/ir_test.h"

namespace kl::cpu {
namespace {

/// A loop that sums `in[index]`, where `%k` counts and `index` is the name that `calculation` defines.
std::string summing_loop(const std::string& calculation) {
  return R"(
    br label %loop
  loop:
    %k = phi i32 [ 0, %start ], [ %next, %loop ]
    %sum = phi float [ 0.0, %start ], [ %more, %loop ]
    )" + calculation +
         R"(
    %wide = sext i32 %index to i64
    %address = getelementptr inbounds float, global %in, i64 %wide
    %element = load float, global %address
    %more = fadd float %sum, %element
    %next = add nsw i32 %k, 1
    %again = icmp slt i32 %next, %n
    br i1 %again, label %loop, label %exit
  exit:
    ret void)";
}

const std::string down_columns = summing_loop("%row = mul nsw i32 %k, 1024\n %index = add nsw i32 %row, %x");
const std::string along_rows = summing_loop("%row = mul nsw i32 %x, 1024\n %index = add nsw i32 %row, %k");

using Costs = IrTest;

TEST_F(Costs, AGatherTakesWhatTheTargetsTableSays) {
  const Shapes scattered = shapes(along_rows);
  const Shapes dense = shapes(down_columns);
  TargetTraits target = context().target.traits();
  const double gathered = vector_cost(scattered, target);
  EXPECT_GT(gathered, vector_cost(dense, target));
  EXPECT_EQ(scalar_cost(scattered, target), scalar_cost(dense, target));
  target.costs.gather_lane += 1;
  EXPECT_EQ(vector_cost(scattered, target) - gathered, assumed_trips * target.lanes());
}

TEST_F(Costs, LoopsWeighMoreAndUnlikelyBlocksLess) {
  const Shapes looping = shapes(down_columns);
  EXPECT_EQ(frequency(looping.control()[block("loop")]), assumed_trips);
  EXPECT_EQ(frequency(looping.control()[block("exit")]), 1);
  const Shapes branching = shapes(R"(
    %odd = trunc i32 %x to i1
    br i1 %odd, label %rare, label %end, !prof !{!"branch_weights", i32 1, i32 2000}
  rare:
    br label %end
  end:
    ret void)");
  EXPECT_TRUE(is_cold(*block("rare")));
  EXPECT_LT(frequency(branching.control()[block("rare")]), 0.01);
}

using Locality = IrTest;

TEST_F(Locality, TellsColumnWalksFromRowWalks) {
  const Shapes columns = shapes(down_columns);
  LoopAnalyses first(function());
  EXPECT_TRUE(walks_columns(**first.loops.begin(), columns, first.evolution));
  EXPECT_EQ(row_walk_length(**first.loops.begin(), columns, first.evolution), 0);
  EXPECT_FALSE(crowds_one_cache_set(columns, true));

  const Shapes rows = shapes(along_rows);
  LoopAnalyses second(function());
  EXPECT_FALSE(walks_columns(**second.loops.begin(), rows, second.evolution));
  EXPECT_EQ(row_walk_length(**second.loops.begin(), rows, second.evolution), 4);
  EXPECT_TRUE(crowds_one_cache_set(rows, true));
}

TEST_F(Locality, SeesWhatRowsHaveInCommon) {
  EXPECT_TRUE(rows_share_loads(shapes(down_columns, 4)));
  EXPECT_FALSE(transposes(shapes(down_columns, 4)));
  EXPECT_TRUE(
      transposes(shapes(summing_loop("%row = mul nsw i32 %x, 1024\n %index = add nsw i32 %row, %y"), 4)));
}

class LaneChoice : public IrTest {
protected:
  Lanes choose(const std::string& body, const LaneLimits& limits) {
    const Shapes one_register = shapes(body);
    return choose_lanes(function(), tiling, context().target.traits(), limits, one_register);
  }
};

TEST_F(LaneChoice, WidensALightLoopAsFarAsTheLaunchAllows) {
  LaneLimits limits{.widest = 64, .row_length = 64, .row_multiple = 64, .small_memory = true};
  EXPECT_GE(choose(down_columns, limits).width, 32);
  EXPECT_EQ(choose(along_rows, limits).width, 8);
  limits.thread_share = 16;
  EXPECT_EQ(choose(down_columns, limits).width, 16);
  limits.height_multiple = 4;
  EXPECT_EQ(choose(down_columns, limits).rows, 4);
}

}  // namespace
}  // namespace kl::cpu
