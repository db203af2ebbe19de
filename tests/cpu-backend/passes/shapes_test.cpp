// The analyses that the vectoriser's results rest on.

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/lane_bounds.h"
#include "cpu-backend/compiler/analysis/waiting.h"
#include "tests/cpu-backend/passes/ir_test.h"

namespace kl::cpu {
namespace {

using Strides = IrTest;

TEST_F(Strides, FollowArithmeticAndAddresses) {
  const Shapes s = shapes(R"(
    %id = add nsw i32 %origin.x, %x
    %thrice = mul i32 %id, 3
    %back = sub i32 %n, %id
    %square = mul i32 %id, %id
    %wide = sext i32 %id to i64
    %address = getelementptr inbounds double, global %in, i64 %wide
    %own = load i32, global %address
    %common = load i32, global %in
    ret void)");
  EXPECT_TRUE(s.stride(value("thrice")).is(3));
  EXPECT_TRUE(s.stride(value("back")).is(-1));
  EXPECT_TRUE(s.stride(value("address")).is(8));
  EXPECT_TRUE(s.stride(value("square")).is_varying());
  EXPECT_TRUE(s.stride(value("own")).is_varying());
  EXPECT_TRUE(s.is_uniform(value("common")));
}

TEST_F(Strides, EndWhereAValueMayWrap) {
  const Shapes s = shapes(R"(
    %sum = add i32 %n, %x
    %signed = sext i32 %sum to i64
    %unsigned = zext i32 %sum to i64
    %valid = getelementptr inbounds i32, global %in, i64 %unsigned
    %any = getelementptr i32, global %in, i64 %unsigned
    %byte = trunc i32 %x to i8
    ret void)");
  for (const char* name : {"signed", "unsigned", "any", "byte"})
    EXPECT_TRUE(s.stride(value(name)).is_varying()) << name;
  EXPECT_TRUE(s.stride(value("valid")).is(4));
}

TEST_F(Strides, UseTheAlignmentOfTheFirstLane) {
  const Shapes s = shapes(R"(
    %eighth = lshr i32 %x, 3
    %quarter = lshr i32 %x, 2
    %low = and i32 %x, 15
    %below16 = icmp ult i32 %x, 16
    %below12 = icmp ult i32 %x, 12
    ret void)");
  EXPECT_TRUE(s.is_uniform(value("eighth")));
  EXPECT_TRUE(s.is_uniform(value("below16")));
  EXPECT_TRUE(s.stride(value("low")).is(1));
  EXPECT_TRUE(s.stride(value("quarter")).is_varying());
  EXPECT_TRUE(s.stride(value("below12")).is_varying());
}

TEST_F(Strides, TakeVolatileReadsToDiffer) {
  const Shapes s = shapes(R"(
    %flag = load volatile i32, local %shared
    %remote = load volatile i32, global %in
    ret void)");
  EXPECT_TRUE(s.stride(value("flag")).is_varying());
  EXPECT_FALSE(is_issued_lane_by_lane(instruction("flag")));
  EXPECT_TRUE(is_issued_lane_by_lane(instruction("remote")));
}

using Control = IrTest;

TEST_F(Control, ReconvergesAfterADivergentBranch) {
  const Shapes s = shapes(R"(
    %odd = trunc i32 %x to i1
    br i1 %odd, label %then, label %join
  then:
    br label %join
  join:
    %picked = phi i32 [ 1, %then ], [ 2, %start ]
    ret void)");
  EXPECT_FALSE(s.control().is_convergent(block("then")));
  EXPECT_TRUE(s.control().is_convergent(block("join")));
  EXPECT_TRUE(s.stride(value("picked")).is_varying());
}

TEST_F(Control, ACounterIsUniformOnlyInsideADivergentLoop) {
  const Shapes s = shapes(R"(
    br label %loop
  loop:
    %i = phi i32 [ 0, %start ], [ %next, %latch ]
    %next = add i32 %i, 1
    %skips = icmp eq i32 %i, %x
    br i1 %skips, label %latch, label %body
  body:
    br label %latch
  latch:
    %again = icmp ult i32 %next, %x
    br i1 %again, label %loop, label %exit
  exit:
    %last = phi i32 [ %next, %latch ]
    ret void)");
  const ControlTree::Node& header = s.control()[block("loop")];
  EXPECT_TRUE(header.divergent_loop);
  EXPECT_TRUE(s.is_uniform(value("i")));
  EXPECT_TRUE(s.stride(value("last")).is_varying());
  EXPECT_TRUE(s.control().can_be_overtaken(block("body"), *header.loop));
  EXPECT_FALSE(s.control().can_be_overtaken(block("latch"), *header.loop));
}

TEST_F(Control, AWorkItemThatLeavesAnInnerLoopEarlyOvertakesTheRest) {
  const Shapes s = shapes(R"(
    br label %outer
  outer:
    %i = phi i32 [ 0, %start ], [ %next.i, %latch ]
    br label %inner
  inner:
    %j = phi i32 [ 0, %outer ], [ %next.j, %inner ]
    %next.j = add i32 %j, 1
    %stays = icmp ult i32 %next.j, %x
    br i1 %stays, label %inner, label %latch
  latch:
    %next.i = add i32 %i, 1
    %again = icmp ult i32 %next.i, %n
    br i1 %again, label %outer, label %exit
  exit:
    ret void)");
  EXPECT_TRUE(s.control().can_be_overtaken(block("inner"), *s.control()[block("outer")].loop));
}

TEST_F(Control, RefusesALoopWithTwoEntries) {
  EXPECT_THROW(shapes(R"(
    %odd = trunc i32 %x to i1
    br i1 %odd, label %a, label %b
  a:
    br label %b
  b:
    br label %a)"),
               CompileError);
}

using Addresses = IrTest;

TEST_F(Addresses, AreParallelOnlyIfNoIndexCanWrap) {
  const WorkItem stage = item(R"(
    %next = add i32 %n, 1
    %i = zext i32 %n to i64
    %j = zext i32 %next to i64
    %a = getelementptr inbounds i32, global %in, i64 %i
    %b = getelementptr inbounds i32, global %in, i64 %j
    ret void)");
  const auto linear = [&](const char* name, bool small_memory) {
    return LinearAddress::of(value(name), function().getDataLayout(), small_memory);
  };
  EXPECT_TRUE(linear("a", true).parallels(linear("b", true)));
  EXPECT_EQ(linear("b", true).offset, 4);
  EXPECT_FALSE(linear("a", false).parallels(linear("b", false)));
}

TEST_F(Addresses, StepsAreGuessedThroughAClamp) {
  const Shapes s = shapes(R"(
    %clamped = call i32 @llvm.smin.i32(i32 %x, i32 %n)
    %near = getelementptr i32, global %in, i32 %clamped
    %row = mul i32 %x, %n
    %far = getelementptr i32, global %in, i32 %row
    ret void)");
  EXPECT_EQ(likely_step(value("near"), s), 4);
  EXPECT_EQ(likely_step(value("far"), s), std::nullopt);
  EXPECT_TRUE(is_affine(value("far"), s));
  EXPECT_FALSE(is_affine(value("near"), s));
}

class Bounds : public IrTest {
protected:
  std::vector<LaneBound> find(const std::string& after) {
    const Shapes s = shapes(R"(
      %twice = shl i32 %x, 1
      %due = icmp ult i32 %twice, %n
      br i1 %due, label %work, label %end
    work:
      store i32 %x, local %shared
      br label %end
    end:
    )" + after + "\nret void");
    return find_lane_bounds(function(), *value("x"), s);
  }
};

TEST_F(Bounds, ComeFromAGuardRoundAllOwnWork) {
  const auto bounds = find("store i32 %n, global %out");
  ASSERT_EQ(bounds.size(), 1);
  EXPECT_EQ(bounds[0].step, 2);
  EXPECT_EQ(bounds[0].limit, value("n"));
  EXPECT_TRUE(find("store i32 %x, global %out").empty());
}

using Waiting = IrTest;

TEST_F(Waiting, IsALoopThatBranchesOnWhatOthersWrite) {
  const Shapes s = shapes(R"(
    br label %loop
  loop:
    %ticket = atomicrmw add global %out, i32 1 monotonic
    %flag = load volatile i32, local %shared
    %unset = icmp eq i32 %flag, 0
    br i1 %unset, label %loop, label %exit
  exit:
    ret void)");
  EXPECT_TRUE(may_wait_on_others(instruction("flag"), s.control().loops()));
  EXPECT_FALSE(may_wait_on_others(instruction("ticket"), s.control().loops()));
}

}  // namespace
}  // namespace kl::cpu
