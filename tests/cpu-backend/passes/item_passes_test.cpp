// The passes that make and change a `WorkItem`.

#include "cpu-backend/builtins/image_descriptor.h"
#include "cpu-backend/compiler/ir/access_hints.h"
#include "cpu-backend/compiler/passes/bind_launch.h"
#include "cpu-backend/compiler/passes/choose_tiling.h"
#include "cpu-backend/compiler/passes/fold_image_formats.h"
#include "cpu-backend/compiler/passes/guard_division.h"
#include "cpu-backend/compiler/passes/scalarise.h"
#include "cpu-backend/compiler/passes/separate_memory.h"
#include "cpu-backend/compiler/passes/split_structs.h"
#include "cpu-backend/compiler/passes/standard_passes.h"
#include "cpu-backend/compiler/passes/stream_stores.h"
#include "cpu-backend/compiler/passes/unroll_loops.h"
#include "tests/cpu-backend/passes/ir_test.h"

namespace kl::cpu {
namespace {

using ItemPass = IrTest;

TEST_F(ItemPass, BindingPutsFactsInPlaceOfCallsAndArguments) {
  facts.args[2].value = 12;
  const WorkItem stage = bind_launch(kernel(R"(
    declare i64 @_Z14get_local_sizej(i32)
    declare void @_Z7barrierj(i32)
    define void @k(global %out, global %in, i32 %n) {
      %size = call i64 @_Z14get_local_sizej(i32 0)
      store i64 %size, global %out
      call void @_Z7barrierj(i32 1)
      store i32 %n, global %out
      ret void
    })"),
                                     context());
  EXPECT_THAT(text(*stage.function), AllOf(HasSubstr("store i64 64"), HasSubstr("store i32 12")));
  EXPECT_TRUE(has_barriers(*stage.function));
  EXPECT_TRUE(stage.needs_local_size);
}

TEST_F(ItemPass, AMemberThatNoIndexReachesLeavesItsStruct) {
  const auto keeps_member = [&](const std::string& mask) {
    WorkItem stage = item(R"(
      %both = alloca { [4 x i32], i32 }
      %member = getelementptr inbounds i8, ptr %both, i64 16
      store i32 77, ptr %member
      %index = and i32 %x, )" +
                          mask + R"(
      %element = getelementptr inbounds i32, ptr %both, i32 %index
      store i32 %n, ptr %element
      %read = load i32, ptr %member
      store i32 %read, global %out
      ret void)");
    split_private_structs(stage, context());
    return !llvm::StringRef(text()).contains("store i32 77, global %out");
  };
  EXPECT_FALSE(keeps_member("3"));
  EXPECT_TRUE(keeps_member("7"));
}

TEST_F(ItemPass, OnlyUnknownDivisorsAreGuarded) {
  WorkItem stage = item("%a = udiv i32 %x, 7\n %b = udiv i32 %x, %n\n ret void");
  guard_division(stage, context());
  EXPECT_THAT(text(), AllOf(HasSubstr("udiv i32 %x, 7"), HasSubstr("i32 1, i32 %n"),
                            Not(HasSubstr("udiv i32 %x, %n"))));
}

TEST_F(ItemPass, AKnownImageFormatIsFolded) {
  program.kernels.front().args[1].kind = ArgKind::image;
  facts.args[1].value = llvm::Make_64(5, 9);
  WorkItem stage = item("%field = getelementptr i8, global %in, i64 " +
                        std::to_string(offsetof(ImageDescriptor, channel_type)) + R"(
    %type = load i32, global %field
    store i32 %type, global %out
    ret void)");
  fold_image_formats(stage, context());
  EXPECT_THAT(text(), HasSubstr("store i32 9"));
}

TEST_F(ItemPass, AGlobalIdSpeltWithGroupsLeavesTheKernelFree) {
  const auto is_grouped = [&](const std::string& size) {
    WorkItem stage = item("%first = mul i32 %group.x, " + size +
                          "\n %id = add i32 %first, %x\n store i32 %id, global %out\n ret void");
    find_groups(stage, context());
    return stage.grouped;
  };
  EXPECT_FALSE(is_grouped("64"));
  EXPECT_TRUE(is_grouped("128"));
}

TEST_F(ItemPass, ScalarisingSplitsVectorsAndKeepsVolatileWhereOthersWrite) {
  WorkItem stage = item(R"(
    %own = alloca i32
    %pair = load <2 x float>, global %in
    %twice = fadd <2 x float> %pair, %pair
    store <2 x float> %twice, global %out
    store volatile i32 1, local %shared
    store volatile i32 2, ptr %own
    ret void)");
  scalarise(stage, context());
  EXPECT_EQ(occurrences(text(), "fadd float"), 2);
  EXPECT_THAT(text(), AllOf(HasSubstr("store volatile i32 1"), HasSubstr("store i32 2")));
}

TEST_F(ItemPass, VectorsThatFillRegistersAreKept) {
  WorkItem stage = item("%v = load <8 x float>, global %in\n store <8 x float> %v, global %out\n ret void");
  scalarise(stage, context());
  EXPECT_TRUE(stage.runs_singly);
  EXPECT_THAT(text(), HasSubstr("load <8 x float>"));
}

TEST_F(ItemPass, OnlyBuffersThatDoNotOverlapAreSeparated) {
  const auto loads_left = [&] {
    WorkItem stage = item(R"(
      %a = load i32, global %in
      store volatile i32 %n, global %out
      store volatile i32 %a, global %out
      %b = load i32, global %in
      store volatile i32 %b, global %out
      ret void)");
    separate_memory(stage, context());
    optimise_item(stage, context());
    return occurrences(text(), "load");
  };
  EXPECT_EQ(loads_left(), 1);
  facts.args[1].overlap_class = facts.args[0].overlap_class;
  EXPECT_EQ(loads_left(), 2);
}

TEST_F(ItemPass, FoldingAndPromotingLeaveAConstant) {
  WorkItem stage = item(R"(
    %array = alloca [4 x i32]
    %index = add i32 1, 2
    %element = getelementptr i32, ptr %array, i32 %index
    store i32 5, ptr %element
    br i1 true, label %copy, label %end
  copy:
    %five = load i32, ptr %element
    store i32 %five, global %out
    br label %end
  end:
    ret void)");
  fold_constants(stage, context());
  promote_arrays(stage, context());
  EXPECT_THAT(text(),
              AllOf(HasSubstr("store i32 5, global %out"), Not(HasSubstr("alloca")), Not(HasSubstr("br "))));
}

TEST_F(ItemPass, OnlyShortLoopsWithoutBarriersAreUnrolled) {
  const auto stores_after_unrolling = [&](const std::string& trips, const std::string& more) {
    WorkItem stage = item(R"(
      br label %test
    test:
      %i = phi i32 [ 0, %start ], [ %next, %body ]
      %again = icmp ult i32 %i, )" +
                          trips + R"(
      br i1 %again, label %body, label %exit
    body:
      store volatile i32 %i, global %out
      %next = add i32 %i, 1
      )" + more + "\n br label %test\n exit:\n ret void");
    simplify(stage, context());
    unroll_short_loops(stage, context());
    return occurrences(text(), "store");
  };
  EXPECT_EQ(stores_after_unrolling("5", ""), 5);
  EXPECT_EQ(stores_after_unrolling("5000", ""), 1);
  EXPECT_EQ(stores_after_unrolling("5", "call void @kl.barrier()"), 1);
}

TEST_F(ItemPass, ALongLoopStaysIfItsArrayCannotBecomeRegisters) {
  const auto keeps_loop = [&](const std::string& index) {
    WorkItem stage = item(R"(
      %array = alloca [120 x i32]
      br label %loop
    loop:
      %i = phi i64 [ 0, %start ], [ %next, %loop ]
      %element = getelementptr inbounds i32, ptr %array, i64 %i
      %word = load volatile i32, global %in
      store i32 %word, ptr %element
      %next = add i64 %i, 1
      %again = icmp ult i64 %next, 120
      br i1 %again, label %loop, label %exit
    exit:
      %wanted = getelementptr inbounds i32, ptr %array, i32 )" +
                          index + R"(
      %result = load i32, ptr %wanted
      store i32 %result, global %out
      ret void)");
    unroll_short_loops(stage, context());
    return occurrences(text(), "load volatile") == 1;
  };
  EXPECT_FALSE(keeps_loop("7"));
  EXPECT_TRUE(keeps_loop("%x"));
}

TEST_F(ItemPass, ANestThatDoublesAndHalvesIsUnrolled) {
  WorkItem stage = item(R"(
    br label %outer
  outer:
    %size = phi i32 [ 1, %start ], [ %doubled, %latch ]
    br label %inner
  inner:
    %distance = phi i32 [ %size, %outer ], [ %halved, %inner ]
    store volatile i32 %distance, global %out
    %halved = lshr i32 %distance, 1
    %goes_on = icmp ne i32 %halved, 0
    br i1 %goes_on, label %inner, label %latch
  latch:
    %doubled = shl i32 %size, 1
    %again = icmp ult i32 %doubled, 8
    br i1 %again, label %outer, label %exit
  exit:
    ret void)");
  simplify(stage, context());
  unroll_short_loops(stage, context());
  EXPECT_EQ(occurrences(text(), "store"), 1 + 2 + 3);
}

TEST_F(ItemPass, ANestWhoseInnerCountsAreInATableIsUnrolled) {
  WorkItem stage = item(R"(
    br label %outer
  outer:
    %row = phi i64 [ 0, %start ], [ %next.row, %latch ]
    %place = getelementptr inbounds i32, ptr @lengths, i64 %row
    %length = load i32, ptr %place
    br label %inner
  inner:
    %i = phi i32 [ 0, %outer ], [ %next, %inner ]
    store volatile i32 %i, global %out
    %next = add nsw i32 %i, 1
    %goes_on = icmp slt i32 %next, %length
    br i1 %goes_on, label %inner, label %latch
  latch:
    %next.row = add nsw i64 %row, 1
    %again = icmp slt i64 %next.row, 3
    br i1 %again, label %outer, label %exit
  exit:
    ret void)",
                        "@lengths = internal constant [3 x i32] [i32 2, i32 5, i32 1]");
  simplify(stage, context());
  unroll_short_loops(stage, context());
  EXPECT_EQ(occurrences(text(), "store"), 2 + 5 + 1);
}

TEST_F(ItemPass, OnlyAHugeBufferThatIsNeverReadIsStreamed) {
  facts.args[0].is_huge = facts.args[1].is_huge = true;
  WorkItem stage =
      item("%a = load i32, global %in\n store i32 %a, global %out\n store i32 0, global %in\n ret void");
  mark_streaming_stores(stage, context());
  const llvm::Instruction& to_out = *instruction("a").getNextNode();
  EXPECT_TRUE(streaming_hint.is_on(to_out));
  EXPECT_FALSE(streaming_hint.is_on(*to_out.getNextNode()));
}

TEST_F(ItemPass, LanesLieAlongTheDimensionThatIsContiguous) {
  WorkItem stage = item(R"(
    %row = mul nsw i32 %index.x, 1000
    %index = add nsw i32 %row, %index.y
    %wide = sext i32 %index to i64
    %address = getelementptr inbounds i32, global %out, i64 %wide
    store i32 0, global %address
    ret void)");
  stage.grouped = false;
  const TiledItem result = choose_tiling(std::move(stage), context());
  EXPECT_EQ(result.tiling.axes[0], 1);
  EXPECT_THAT(text(), Not(HasSubstr("%index.")));
}

}  // namespace
}  // namespace kl::cpu
