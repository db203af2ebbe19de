// Planning the lanes of regions, vectorising them, and the passes on the `Entry`.

#include "cpu-backend/compiler/passes/build_entry.h"
#include "cpu-backend/compiler/passes/expand_roots.h"
#include "cpu-backend/compiler/passes/narrow_stores.h"
#include "cpu-backend/compiler/passes/plain_conversions.h"
#include "cpu-backend/compiler/passes/plan_lanes.h"
#include "cpu-backend/compiler/passes/shield_rare_calls.h"
#include "cpu-backend/compiler/passes/standard_passes.h"
#include "cpu-backend/compiler/passes/widen_masks.h"
#include "cpu-backend/compiler/vectoriser/combine_accesses.h"
#include "cpu-backend/compiler/vectoriser/flat_records.h"
#include "tests/cpu-backend/passes/ir_test.h"

namespace kl::cpu {
namespace {

constexpr const char* doubling = R"(
  %wide = zext nneg i32 %x to i64
  %from = getelementptr inbounds float, global %in, i64 %wide
  %to = getelementptr inbounds float, global %out, i64 %wide
  %element = load float, global %from
  %twice = fadd float %element, %element
  store float %twice, global %to
  ret void)";

using Planning = IrTest;

TEST_F(Planning, GuardsARowThatVectorsDoNotDivide) {
  tiling.capacity[0] = tiling.granule[0] = 60;
  Regions stage = regions(doubling);
  plan_lanes(stage, context());
  EXPECT_GE(stage.list[0].lanes.width, 8);
  EXPECT_THAT(text(), HasSubstr("icmp slt i32 %x, %extent.x"));
  EXPECT_THAT(remarks(), HasSubstr("vectorised: "));
}

TEST_F(Planning, LeavesAWaitingLoopScalar) {
  Regions stage = regions(R"(
    br label %loop
  loop:
    %unset = load volatile i1, local %shared
    br i1 %unset, label %loop, label %exit
  exit:
    ret void)");
  plan_lanes(stage, context());
  EXPECT_EQ(stage.list[0].lanes.width, 1);
  EXPECT_THAT(remarks(), HasSubstr("scalar: "));
}

TEST_F(Planning, ASelectThatAScalarLoopWaitsForMayBecomeABranch) {
  const auto plan = [&](Tactic::Mode mode) {
    Regions stage = regions(R"(
      br label %loop
    loop:
      %state = phi i32 [ %x, %start ], [ %next, %loop ]
      %seen = load volatile i32, local %shared
      %accepts = icmp eq i32 %seen, %state
      %next = select i1 %accepts, i32 0, i32 %seen
      %again = icmp ne i32 %seen, 7
      br i1 %again, label %loop, label %exit
    exit:
      ret void)");
    LaunchContext with_tactic = context();
    with_tactic.tactic.mode = mode;
    plan_lanes(stage, with_tactic);
    return instruction("next").hasMetadata(llvm::LLVMContext::MD_prof);
  };
  EXPECT_FALSE(plan(Tactic::Mode::modelled));
  EXPECT_TRUE(plan(Tactic::Mode::predicted));
}

class Vectorising : public IrTest {
protected:
  std::string vectorised(const std::string& body) {
    Regions stage = regions(body);
    stage.list[0].lanes = {8};
    Entry built = build_entry(std::move(stage), context());
    optimise_entry(built, context());
    EXPECT_EQ(built.module->getFunction("k"), nullptr);
    return text(*built.function);
  }
};

TEST_F(Vectorising, NeighboursShareAnAccess) {
  EXPECT_THAT(vectorised(doubling), AllOf(HasSubstr("load <8 x float>"), HasSubstr("store <8 x float>")));
}

TEST_F(Vectorising, ADivergentBranchBecomesAMask) {
  EXPECT_THAT(
      vectorised(
          "%due = icmp ult i32 %x, %n\n br i1 %due, label %work, label %end\n end:\n ret void\n work:" +
          std::string(doubling)),
      HasSubstr("llvm.masked.store.v8f32"));
}

TEST_F(Vectorising, LoadedIndicesMakeAGather) {
  EXPECT_THAT(vectorised(R"(
    %wide = zext nneg i32 %x to i64
    %own = getelementptr inbounds i64, global %out, i64 %wide
    %index = load i64, global %own
    %far = getelementptr inbounds i64, global %in, i64 %index
    %element = load i64, global %far
    store i64 %element, global %own
    ret void)"),
              HasSubstr("llvm.masked.gather.v8i64"));
  EXPECT_THAT(remarks(), HasSubstr("gather: "));
}

TEST_F(Vectorising, AtomicsOnOneAddressMerge) {
  EXPECT_THAT(vectorised("%old = atomicrmw add global %out, i32 %x monotonic\n ret void"),
              HasSubstr("llvm.vector.reduce.add"));
}

TEST_F(Vectorising, AStoreThatMovesDownStaysBeforeALoadThatMovesUp) {
  const Shapes s = shapes(R"(
    %wide = zext nneg i32 %x to i64
    %first = getelementptr inbounds [6 x i32], global %out, i64 %wide
    %second = getelementptr inbounds i8, global %first, i64 4
    store i32 %n, global %second
    %a = load i32, global %first
    store i32 %x, global %first
    %b = load i32, global %second
    %sum = add i32 %a, %b
    store volatile i32 %sum, global %in
    ret void)");
  combine_accesses(function(), s, facts);
  EXPECT_EQ(occurrences(text(), "store i64"), 1);
  EXPECT_GT(text().find("%b = load i32"), text().find("store i64"));
  EXPECT_THAT(text(), HasSubstr("%b = load i32"));
}

TEST_F(Vectorising, FieldsOfARecordAreLoadedTogether) {
  const Shapes s = shapes(R"(
    %wide = zext nneg i32 %x to i64
    %first = getelementptr inbounds [6 x i32], global %in, i64 %wide
    %second = getelementptr inbounds i8, global %first, i64 4
    %a = load i32, global %first
    %b = load i32, global %second
    ret void)");
  EXPECT_TRUE(combine_accesses(function(), s, facts));
  EXPECT_EQ(occurrences(text(), "load"), 1);
}

TEST_F(Vectorising, RecordsStayFlatOnlyIfTheirWordsAreTreatedAlike) {
  const auto flat_accesses = [&](const std::string& second_operation) {
    return find_flat_records(shapes(R"(
      %wide = zext nneg i32 %x to i64
      %address = getelementptr inbounds <2 x i64>, global %out, i64 %wide
      %record = load <2 x i64>, global %address
      %a = extractelement <2 x i64> %record, i64 0
      %b = extractelement <2 x i64> %record, i64 1
      %c = add i64 %a, 1
      %d = )" + second_operation + R"( i64 %b, 1
      %half = insertelement <2 x i64> poison, i64 %c, i64 0
      %whole = insertelement <2 x i64> %half, i64 %d, i64 1
      store <2 x i64> %whole, global %address
      ret void)"))
        .size();
  };
  EXPECT_EQ(flat_accesses("add"), 2);
  EXPECT_EQ(flat_accesses("xor"), 0);
}

using EntryPass = IrTest;

TEST_F(EntryPass, RootsOfEveryWidthUseOneEstimate) {
  program.options.cpu = "x86-64-v4";
  Entry stage = entry(R"(
    declare float @kl.inverse_root(float)
    declare <32 x float> @kl.inverse_root.v32(<32 x float>)
    define void @k(float %one, <32 x float> %many) {
      %a = call float @kl.inverse_root(float %one)
      %b = call <32 x float> @kl.inverse_root.v32(<32 x float> %many)
      ret void
    })");
  expand_inverse_roots(stage, context());
  EXPECT_EQ(occurrences(text(), "rsqrt14"), 3);
  EXPECT_THAT(text(), Not(HasSubstr("inverse_root")));
}

TEST_F(EntryPass, OnlyTheProcessorsOwnChoiceNeedsNoTestInAConversion) {
  program.options.cpu = "x86-64-v4";
  Entry stage = entry(R"(
    define void @k(<32 x float> %x, ptr %out) {
      %size = call <32 x float> @llvm.fabs.v32f32(<32 x float> %x)
      %fits = fcmp olt <32 x float> %size, splat (float 0x41E0000000000000)
      %whole = fptosi <32 x float> %x to <32 x i32>
      %least = select <32 x i1> %fits, <32 x i32> %whole, <32 x i32> splat (i32 -2147483648)
      %zero = select <32 x i1> %fits, <32 x i32> %whole, <32 x i32> zeroinitializer
      store volatile <32 x i32> %least, ptr %out
      store volatile <32 x i32> %zero, ptr %out
      ret void
    })");
  use_plain_conversions(stage, context());
  EXPECT_EQ(occurrences(text(), "cvttps2dq"), 2);
  EXPECT_THAT(text(), Not(HasSubstr("%least")));
  EXPECT_THAT(text(), HasSubstr("%zero = select"));
}

TEST_F(EntryPass, AStoreOfOneLaneBecomesScalar) {
  Entry stage = entry(R"(define void @k(<4 x i8> %bytes, ptr %p) {
    call void @llvm.masked.store.v4i8.p0(<4 x i8> %bytes, ptr %p, <4 x i1> <i1 0, i1 0, i1 1, i1 0>)
    ret void
  })");
  narrow_single_lane_stores(stage, context());
  EXPECT_THAT(text(), AllOf(HasSubstr("store i8"), HasSubstr("ptr %p, i64 2"), Not(HasSubstr("masked"))));
}

TEST_F(EntryPass, MasksCrossBlocksAsWords) {
  Entry stage = entry(R"(define <8 x i32> @k(<8 x i32> %a, <8 x i32> %b) {
  start:
    %less = icmp slt <8 x i32> %a, %b
    br label %use
  use:
    %mask = phi <8 x i1> [ %less, %start ]
    %least = select <8 x i1> %mask, <8 x i32> %a, <8 x i32> %b
    ret <8 x i32> %least
  })");
  widen_masks(stage, context());
  EXPECT_THAT(text(), AllOf(HasSubstr("phi <8 x i32>"), Not(HasSubstr("phi <8 x i1>"))));
}

TEST_F(EntryPass, OnlyUnlikelyCallsAreShielded) {
  Entry stage = entry(R"(
    declare float @host(float)
    define float @k(float %a, i1 %huge) {
      %usual = call float @host(float %a)
      br i1 %huge, label %rare, label %end, !prof !{!"branch_weights", i32 1, i32 2000}
    rare:
      %unusual = call float @host(float %a)
      ret float %unusual
    end:
      ret float %usual
    })");
  shield_rare_calls(stage, context());
  EXPECT_THAT(text(), AllOf(HasSubstr("%usual = call float @host("), HasSubstr("@host.shielded(")));
}

}  // namespace
}  // namespace kl::cpu
