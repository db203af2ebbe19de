// The passes that put a function into the form that the analyses need.

#include "cpu-backend/compiler/passes/canonical_flow.h"
#include "cpu-backend/compiler/passes/settle_flags.h"
#include "tests/cpu-backend/passes/ir_test.h"

namespace kl::cpu {
namespace {

using Reducing = IrTest;

TEST_F(Reducing, KeepsThePhiInputsOfABlockThatBranchesToTwoEntries) {
  const WorkItem stage = item(R"(
    %odd = trunc i32 %x to i1
    br i1 %odd, label %a, label %b
  a:
    %in.a = phi i32 [ 11, %start ], [ 12, %a ], [ 13, %b ]
    store i32 %in.a, global %out
    br i1 %odd, label %a, label %b
  b:
    %in.b = phi i32 [ 21, %start ], [ 22, %a ], [ 23, %b ]
    store i32 %in.b, global %out
    switch i32 %n, label %exit [ i32 0, label %a
                                 i32 1, label %b ]
  exit:
    ret void)");
  canonicalise_control_flow(function(), context().optimiser);
  for (const char* input : {"[ 11,", "[ 12,", "[ 13,", "[ 21,", "[ 22,", "[ 23,"})
    EXPECT_THAT(text(), HasSubstr(input));
  EXPECT_THAT(text(), Not(HasSubstr("switch")));
  EXPECT_NO_THROW(ControlTree{function()});
}

class Settling : public IrTest {
protected:
  std::string settled(const std::string& body) {
    const WorkItem stage = item(body);
    settle_poison_flags(function(), facts.small_memory);
    return text();
  }
};

constexpr const char* flagged_address = R"(
  %sum = add nsw i32 %n, %x
  %wide = zext nneg i32 %sum to i64
  %address = getelementptr i32, global %out, i64 %wide
)";

TEST_F(Settling, KeepsFlagsThatAnAccessVouchesFor) {
  EXPECT_THAT(settled(flagged_address + std::string("store i32 0, global %address\n ret void")),
              AllOf(HasSubstr("add nsw"), HasSubstr("zext nneg")));
}

TEST_F(Settling, DropsThemWhenTheAccessIsConditional) {
  EXPECT_THAT(settled(flagged_address + std::string(R"(
    %odd = trunc i32 %x to i1
    br i1 %odd, label %access, label %end
  access:
    store i32 0, global %address
    br label %end
  end:
    ret void)")),
              AllOf(Not(HasSubstr("nsw")), Not(HasSubstr("nneg"))));
}

TEST_F(Settling, DropsThemWhenOnlyTheLastIterationIsUsed) {
  EXPECT_THAT(settled("br label %loop\n loop:" + std::string(flagged_address) + R"(
    %skips = load volatile i1, global %in
    br i1 %skips, label %loop, label %end
  end:
    store i32 0, global %address
    ret void)"),
              Not(HasSubstr("nneg")));
}

TEST_F(Settling, KeepsFlagsThatRangesProve) {
  EXPECT_THAT(settled("%id = add nsw i32 %origin.x, %x\n %wide = zext nneg i32 %id to i64\n ret void"),
              AllOf(HasSubstr("nsw i32 %origin.x"), HasSubstr("zext nneg")));
}

TEST_F(Settling, MakesASumOfAnOrThatMayNotBeDisjoint) {
  EXPECT_THAT(settled("%doubtful = or disjoint i32 %x, 1\n %sure = or disjoint i32 %x, 64\n ret void"),
              AllOf(HasSubstr("add nuw nsw i32 %x, 1"), HasSubstr("or disjoint i32 %x, 64")));
}

}  // namespace
}  // namespace kl::cpu
