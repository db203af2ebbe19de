// Bundles, flattening, strands, atomics on floats, and tables.

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/bundles.h"
#include "cpu-backend/compiler/analysis/strand_choice.h"
#include "cpu-backend/compiler/passes/flatten_branches.h"
#include "cpu-backend/compiler/passes/float_atomics.h"
#include "tests/cpu-backend/passes/ir_test.h"

namespace kl::cpu {
namespace {

using Bundles = IrTest;

TEST_F(Bundles, NeedPlainLocalAccessesAndNoWaiting) {
  const auto can_share = [&](const std::string& body) { return can_share_vectors(*item(body).function); };
  EXPECT_TRUE(can_share("store i32 1, local %shared, align 4\n ret void"));
  EXPECT_FALSE(can_share("store i32 1, local %shared, align 1\n ret void"));
  EXPECT_FALSE(can_share("store volatile i32 1, local %shared, align 4\n ret void"));
  EXPECT_FALSE(can_share("%generic = addrspacecast local %shared to ptr addrspace(4)\n ret void"));
  EXPECT_FALSE(can_share(R"(br label %wait
    wait:
      %flag = load volatile i1, global %in
      br i1 %flag, label %end, label %wait
    end:
      ret void)"));
}

class Strands : public IrTest {
protected:
  /// Of a loop that makes `%next` from `%state`.
  StrandLoop found_in(const std::string& work) {
    const WorkItem stage = item(R"(br label %loop
      loop:
        %state = phi i32 [ %x, %start ], [ %next, %loop ]
        %link = getelementptr i32, global %in, i32 %state
        )" + work + R"(
        %again = icmp ne i32 %next, %n
        br i1 %again, label %loop, label %end
      end:
        ret void)");
    return find_strand_loop(*stage.function, avx2_costs);
  }
};

using Flattening = IrTest;

TEST_F(Flattening, SendsTheStoreOfAnArmThatIsNotDueToTheMargin) {
  const auto loop_with = [&](const std::string& effect) {
    return item(R"(
      br label %loop
    loop:
      %i = phi i32 [ 0, %start ], [ %next, %latch ]
      %place = getelementptr i32, global %in, i32 %i
      %word = load i32, global %place
      %is_odd = trunc i32 %word to i1
      br i1 %is_odd, label %arm, label %latch
    arm:
      )" + effect +
                R"(
      br label %latch
    latch:
      %next = add i32 %i, 1
      %again = icmp slt i32 %next, %x
      br i1 %again, label %loop, label %exit
    exit:
      ret void)");
  };
  const WorkItem counting = loop_with("%old = atomicrmw add global %out, i32 1 monotonic");
  EXPECT_FALSE(has_short_arms(function()));
  const WorkItem storing = loop_with("store i32 %i, global %out");
  ASSERT_TRUE(has_short_arms(function()));
  flatten_branches(function(), context().optimiser);
  EXPECT_EQ(occurrences(text(), "br i1"), 1);
  EXPECT_THAT(text(), HasSubstr("select i1 %is_odd, global %out"));
}

TEST_F(Strands, PayWhereEachIterationWaitsForTheLast) {
  EXPECT_TRUE(found_in("%next = load i32, global %link").has_idle_slots);
  EXPECT_FALSE(found_in("%a = load i32, global %link\n store i32 %a, global %out\n %next = add i32 %state, 1")
                   .has_idle_slots);
}

TEST_F(Strands, NeverParkAWorkItemThatAnotherMayWaitFor) {
  EXPECT_NE(found_in("%next = load i32, global %link").cut, nullptr);
  EXPECT_EQ(found_in("%next = load volatile i32, global %link").cut, nullptr);
}

class FloatAtomics : public IrTest {
protected:
  /// A loop that retries until it has put `%new` in the place of `%old`.
  std::string recognised(const std::string& work) {
    WorkItem stage = item(R"(
      %amount = sitofp i32 %x to float
      %first = load volatile i32, global %out
      br label %retry
    retry:
      %guess = phi i32 [ %first, %start ], [ %seen, %retry ]
      %old = bitcast i32 %guess to float
      )" + work + R"(
      %bits = bitcast float %new to i32
      %pair = cmpxchg global %out, i32 %guess, i32 %bits monotonic monotonic
      %seen = extractvalue { i32, i1 } %pair, 0
      %failed = icmp ne i32 %seen, %guess
      br i1 %failed, label %retry, label %end
    end:
      store float %old, local %shared
      ret void)");
    recognise_float_atomics(stage, context());
    return text();
  }
};

TEST_F(FloatAtomics, ARetriedSumIsOneAtomic) {
  EXPECT_THAT(recognised("%new = fadd float %amount, %old"),
              AllOf(HasSubstr("%0 = atomicrmw fadd global %out, float %amount"), HasSubstr("store float %0"),
                    Not(HasSubstr("load")), Not(HasSubstr("br "))));
  EXPECT_THAT(recognised("%new = fsub float %old, %amount"), HasSubstr("fneg float %amount"));
}

TEST_F(FloatAtomics, AnyOtherLoopStays) {
  for (const char* work : {"%new = fsub float %amount, %old", "%new = fadd float %old, %old",
                           "%new = fadd float %old, %amount\n store i32 %guess, global %in"})
    EXPECT_THAT(recognised(work), HasSubstr("cmpxchg")) << work;
}

using LookUps = IrTest;

TEST_F(LookUps, ReachAsFarAsTheirIndexCan) {
  const Shapes found = shapes(R"(
    %scattered = load i32, global %out
    %mixed = xor i32 %scattered, %x
    %masked = and i32 %mixed, 31
    %small = zext i32 %masked to i64
    %near = getelementptr i16, global %in, i64 %small
    %entry = load i16, global %near
    %odd = getelementptr i8, global %in, i64 %small
    %straddling = load i32, global %odd
    ret void)");
  EXPECT_EQ(find_look_up(instruction("entry"), found, 16).value().bytes, 64);
  EXPECT_FALSE(find_look_up(instruction("entry"), found, 15));
  EXPECT_FALSE(find_look_up(instruction("straddling"), found, 16));
}

}  // namespace
}  // namespace kl::cpu
