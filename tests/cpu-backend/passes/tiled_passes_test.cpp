// The passes that change a `TiledItem`, and cut it into regions.

#include "cpu-backend/compiler/ir/access_hints.h"
#include "cpu-backend/compiler/passes/fetch_ahead.h"
#include "cpu-backend/compiler/passes/place_memory.h"
#include "cpu-backend/compiler/passes/schedule_loops.h"
#include "cpu-backend/compiler/passes/split_planes.h"
#include "cpu-backend/compiler/passes/split_regions.h"
#include "cpu-backend/compiler/passes/tally_atomics.h"
#include "cpu-backend/compiler/passes/unroll_loops.h"
#include "tests/cpu-backend/passes/ir_test.h"

namespace kl::cpu {
namespace {

using TiledPass = IrTest;

/// A loop over `%k` that reads `in[1024 * row + column]`.
std::string walk(const std::string& row, const std::string& column) {
  return R"(
    br label %loop
  loop:
    %k = phi i32 [ 0, %start ], [ %next, %loop ]
    %row = mul nsw i32 )" +
         row + ", 1024\n %index = add nsw i32 %row, " + column + R"(
    %wide = sext i32 %index to i64
    %address = getelementptr inbounds i32, global %in, i64 %wide
    %element = load i32, global %address
    store i32 %element, local %shared
    %next = add nsw i32 %k, 1
    %again = icmp slt i32 %next, 4000
    br i1 %again, label %loop, label %exit
  exit:
    ret void)";
}

TEST_F(TiledPass, ARowWalkIsUnrolledAndGetsNoYield) {
  TiledItem stage = tiled(walk("%x", "%k"));
  unroll_row_walks(stage, context());
  schedule_loops(stage, context());
  EXPECT_EQ(occurrences(text(), "load"), 4);
  EXPECT_THAT(text(), Not(HasSubstr(yield_name)));
}

TEST_F(TiledPass, AColumnWalkGetsAYieldAndIsNotUnrolled) {
  TiledItem stage = tiled(walk("%k", "%x"));
  unroll_row_walks(stage, context());
  schedule_loops(stage, context());
  EXPECT_EQ(occurrences(text(), "load"), 1);
  EXPECT_THAT(text(), HasSubstr(yield_name));
  EXPECT_THAT(remarks(), HasSubstr("schedule: work-items take turns"));
}

TEST_F(TiledPass, ALoopWithBarriersFetchesItsNextRowOfALongBuffer) {
  std::string body = walk("%k", "%x");
  body.insert(body.find("%next = add"), "call void @kl.barrier()\n");
  TiledItem stage = tiled(body);
  mark_fetches(stage, context());
  EXPECT_FALSE(prefetch_hint.is_on(instruction("element")));
  facts.args[1].seems_long = true;
  mark_fetches(stage, context());
  ASSERT_TRUE(prefetch_hint.is_on(instruction("element")));
  EXPECT_EQ(prefetch_hint.number_on(instruction("element")), 4096);
}

TEST_F(TiledPass, MuchWorkAfterALoopWithBarriersGetsItsOwnRegion) {
  const auto yields_before = [&](unsigned stores) {
    std::string body = R"(
      br label %loop
    loop:
      call void @kl.barrier()
      %again = load i1, global %in
      br i1 %again, label %loop, label %exit
    exit:
    )";
    for (unsigned i = 0; i < stores; ++i) body += "store i32 %x, global %out\n";
    TiledItem stage = tiled(body + "ret void");
    separate_loop_tails(stage, context());
    return occurrences(text(), yield_name);
  };
  EXPECT_EQ(yields_before(1), 0);
  EXPECT_EQ(yields_before(8), 1);
}

TEST_F(TiledPass, OnlyPairsThatNeighboursComputeWithBecomePlanes) {
  const auto is_split = [&](const std::string& index) {
    TiledItem stage =
        tiled("%loaded = load i32, global %in\n %mixed = mul i32 %loaded, %x\n %wide = sext i32 " + index +
                  R"( to i64
      %real = getelementptr inbounds [2 x float], local @pairs, i64 %wide
      %imaginary = getelementptr inbounds i8, local %real, i64 4
      %a = load float, local %real
      %b = load float, local %imaginary
      %product = fmul float %a, %b
      store float %product, global %out
      ret void)",
              "@pairs = internal addrspace(3) variable [64 x [2 x float]] poison");
    split_local_planes(stage, context());
    return occurrences(text(), "@planes") > 0;
  };
  EXPECT_TRUE(is_split("%x"));
  EXPECT_FALSE(is_split("%mixed"));
  EXPECT_FALSE(is_split("%loaded"));
}

TEST_F(TiledPass, OnlyUnreadUpdatesAreTallied) {
  TiledItem stage = tiled(R"(
    %bin = getelementptr i32, global %out, i32 %x
    %unused = atomicrmw add global %bin, i32 1 monotonic
    %ticket = atomicrmw add global %in, i32 1 monotonic
    store i32 %ticket, local %shared
    ret void)");
  tally_atomics(stage, context());
  ASSERT_EQ(stage.memory.tallies.size(), 1);
  EXPECT_EQ(stage.memory.tallies[0].index, 0);
  EXPECT_EQ(occurrences(text(), "singlethread"), 1);
  EXPECT_NE(instruction("unused").getParent(), block("start")) << "it is left for updates outside the buffer";
}

TEST_F(TiledPass, VariablesMoveToScratchMemoryWithTheirAlignment) {
  TiledItem stage = tiled(R"(
    %array = alloca [10 x i32]
    %element = getelementptr i32, ptr %array, i32 %n
    store i32 1, ptr %element
    call void @kl.barrier()
    store i8 2, local @flags
    ret void)",
                          "@flags = internal addrspace(3) variable [3 x i8] undef, align 2048");
  place_memory(stage, context());
  EXPECT_THAT(text(), AllOf(Not(HasSubstr("alloca")), HasSubstr("local %shared, i64 2048")));
  EXPECT_EQ(stage.memory.alignment, 2048);
  EXPECT_EQ(stage.memory.private_bytes, 40);
  EXPECT_EQ(stage.memory.private_slots, 64) << "past a barrier, each work-item needs a copy";
}

TEST_F(TiledPass, ValuesCrossABarrierInTheCheapestWay) {
  const Regions cut = split_regions(tiled(R"(
    %recomputed = mul i32 %x, 77
    %common = load i32, global %in
    %address = getelementptr i32, global %in, i32 %x
    %own = load i32, global %address
    call void @kl.barrier()
    store volatile i32 %recomputed, global %out
    store volatile i32 %common, global %out
    store volatile i32 %own, global %out
    ret void)"),
                                    context());
  ASSERT_EQ(cut.list.size(), 2);
  const Region& second = cut.list[1];
  EXPECT_TRUE(second.entered_by_all);
  ASSERT_EQ(second.copies.size(), 1);
  EXPECT_TRUE(second.copies[0].in_frame);
  EXPECT_THAT(text(*second.function), AllOf(HasSubstr("%x, 77"), HasSubstr("ptr %scratch")));
  EXPECT_EQ(occurrences(text(*second.function), "load"), 2);
}

TEST_F(TiledPass, ABarrierAfterAReturnIsEnteredBySome) {
  const Regions cut = split_regions(tiled(R"(
    %stays = icmp ult i32 %x, %n
    br i1 %stays, label %wait, label %end
  wait:
    call void @kl.barrier()
    br label %end
  end:
    ret void)"),
                                    context());
  ASSERT_EQ(cut.list.size(), 2);
  EXPECT_FALSE(cut.list[1].entered_by_all);
}

}  // namespace
}  // namespace kl::cpu
