#include "cpu-backend/compiler/analysis/footprint.h"
#include "cpu-backend/compiler/passes/inline_calls.h"
#include "tests/cpu-backend/passes/ir_test.h"

namespace kl::cpu {
namespace {

using Footprints = IrTest;

TEST_F(Footprints, AreTheBytesAtConstantDistances) {
  const SourceKernel stage = kernel(R"(define void @k(ptr %a, i1 %c, ptr %b) {
      %whole = load i64, ptr %a
      %byte = getelementptr i8, ptr %a, i64 5
      store i8 1, ptr %byte
      br i1 %c, label %more, label %end
    more:
      %far = getelementptr float, ptr %b, i64 3
      %x = load float, ptr %far
      br label %end
    end:
      ret void
    })");
  const Footprint footprint = footprint_of(*stage.function).value();
  ASSERT_EQ(footprint.pieces[0]->size(), 2) << "accesses that overlap become words";
  EXPECT_TRUE(footprint.pieces[0]->back().is_written);
  EXPECT_FALSE(footprint.pieces[1].has_value());
  EXPECT_EQ(footprint.pieces[2]->front().offset, 12);
  EXPECT_FALSE(footprint.is_certain);
  EXPECT_TRUE(footprint.reads_before_writing);
}

TEST_F(Footprints, NoticeAReadAfterAWriteAndRefuseAVariableIndex) {
  const SourceKernel ordered =
      kernel("define i32 @k(ptr %a, ptr %b) {\n store i32 1, ptr %a\n %x = load i32, ptr %b\n ret i32 %x }");
  EXPECT_FALSE(footprint_of(*ordered.function).value().reads_before_writing);
  const SourceKernel indexed = kernel(
      "define void @k(ptr %a, i64 %i) {\n %p = getelementptr i32, ptr %a, i64 %i\n store i32 1, ptr %p\n ret "
      "void }");
  EXPECT_FALSE(footprint_of(*indexed.function).has_value());
}

TEST_F(Footprints, TakeAPointerToABufferOnlyIfItIsJustRead) {
  const auto has_footprint = [&](const std::string& rest) {
    const SourceKernel stage =
        kernel("define void @k(ptr %a) {\n %p = load ptr addrspace(1), ptr %a\n" + rest + "\n ret void }");
    return footprint_of(*stage.function).has_value();
  };
  EXPECT_TRUE(has_footprint(""));
  EXPECT_FALSE(has_footprint("store global %p, ptr %a"));
  EXPECT_FALSE(has_footprint("%bits = load i64, ptr %a"));
  EXPECT_FALSE(has_footprint("%half = load i32, ptr %a"));
}

class Keeping : public IrTest {
protected:
  /// `@f` writes through its first pointer, then reads through its second, and has `extra` in its body.
  std::size_t kept_calls(const std::string& calls, const std::string& extra = "") {
    std::string chain = "%v0 = load i32, ptr %from\n";
    for (int i = 1; i <= 30; ++i)
      chain.append("%v")
          .append(std::to_string(i))
          .append(" = mul i32 %v")
          .append(std::to_string(i - 1))
          .append(", %v0\n");
    SourceKernel stage = kernel(R"(
      declare i64 @_Z13get_global_idj(i32)
      define void @f(ptr %to, ptr %from) noinline {
        store i32 1, ptr %to
      )" + chain + extra + R"(
        store i32 %v30, ptr %to
        ret void
      }
      define void @k(global %out) {
        %a = alloca i32
        %b = alloca i32
      )" + calls + R"(
        %result = load i32, ptr %a
        store i32 %result, global %out
        ret void
      })");
    inline_cheap_calls(stage, context());
    EXPECT_THAT(text(), Not(HasSubstr("alloca")));
    return occurrences(text(), "call fastcc");
  }
};

TEST_F(Keeping, PassesPrivateMemoryAsValues) {
  EXPECT_EQ(kept_calls("call void @f(ptr %b, ptr %a)\n call void @f(ptr %a, ptr %b)"), 2);
}

TEST_F(Keeping, ExpandsWhatCopiesWouldGetWrongOrWouldNotRepay) {
  const std::string twice = "call void @f(ptr %b, ptr %a)\n call void @f(ptr %a, ptr %b)\n";
  EXPECT_EQ(kept_calls(twice + "call void @f(ptr %a, ptr %a)"), 2);
  EXPECT_EQ(kept_calls(twice, "%id = call i64 @_Z13get_global_idj(i32 0)"), 0);
  EXPECT_EQ(kept_calls("call void @f(ptr %a, ptr %b)"), 0);
}

}  // namespace
}  // namespace kl::cpu
