// The passes that make and change a `SourceKernel`.

#include <llvm/Bitcode/BitcodeWriter.h>

#include "cpu-backend/compiler/passes/inline_calls.h"
#include "cpu-backend/compiler/passes/load_kernel.h"
#include "cpu-backend/compiler/passes/pin_arithmetic.h"
#include "tests/cpu-backend/passes/ir_test.h"

namespace kl::cpu {
namespace {

using Loading = IrTest;

TEST_F(Loading, KeepsWhatTheKernelReachesAndDefinesItsBuiltIns) {
  const SourceKernel written = kernel(R"(
    declare float @_Z4fabsf(float)
    define void @other() { ret void }
    define void @k(float %x) {
      %y = call float @_Z4fabsf(float %x)
      ret void
    })");
  llvm::raw_string_ostream bitcode(program.bitcode);
  llvm::WriteBitcodeToFile(*written.module, bitcode);
  const SourceKernel loaded = load_kernel(context());
  EXPECT_EQ(loaded.module->getFunction("other"), nullptr);
  const auto& call = llvm::cast<llvm::CallInst>(loaded.function->front().front());
  EXPECT_FALSE(call.getCalledFunction()->isDeclaration());
}

using Inlining = IrTest;

TEST_F(Inlining, LeavesOneBodyAndNoRestrict) {
  SourceKernel stage = kernel(R"(
    define void @set(global noalias %p) {
      store i32 7, global %p
      ret void
    }
    define void @k(global noalias %out) {
      call void @set(global %out)
      ret void
    })");
  inline_calls(stage, context());
  EXPECT_EQ(stage.module->size(), 1);
  EXPECT_THAT(text(), HasSubstr("store i32 7, global %out, align 4\n"));
  EXPECT_FALSE(function().getArg(0)->hasNoAliasAttr());
}

TEST_F(Inlining, RefusesRecursion) {
  SourceKernel stage = kernel("define void @k() {\n call void @k()\n ret void\n }");
  EXPECT_THROW(inline_calls(stage, context()), CompileError);
}

class Pinning : public IrTest {
protected:
  /// `body` computes `%r` from the arguments `%a` and `%b`, and from `%own`, which is loaded.
  std::string pinned(const std::string& body) {
    SourceKernel stage =
        kernel("define float @k(float %a, float %b, global %in) {\n %own = load float, global %in\n" + body +
               "\n ret float %r\n }");
    pin_arithmetic(stage, context());
    return text();
  }
};

TEST_F(Pinning, FusesOnlyWhereAllowed) {
  EXPECT_THAT(pinned("%p = fmul fast float %a, %b\n %r = fadd fast float %own, %p"),
              HasSubstr("call float @llvm.fma.f32(float %a, float %b, float %own)"));
  EXPECT_THAT(pinned("%p = fmul float %a, %b\n %r = fadd float %own, %p"), Not(HasSubstr("fma")));
}

TEST_F(Pinning, SplitsAMultiplyAddThatTheProcessorLacks) {
  program.options.cpu = "x86-64";
  EXPECT_THAT(pinned("%r = call float @llvm.fmuladd.f32(float %a, float %b, float %own)"),
              Not(HasSubstr("call")));
}

TEST_F(Pinning, TakesTheReciprocalOfASharedDivisorOnly) {
  EXPECT_THAT(pinned("%r = fdiv fast float %own, %a"), HasSubstr("fdiv float 1.000000e+00, %a"));
  EXPECT_THAT(pinned("%r = fdiv fast float %a, %own"), HasSubstr("fdiv float %a, %own"));
}

TEST_F(Pinning, EstimatesARootOnlyWithinItsErrorBound) {
  program.options.cpu = "x86-64-v4";
  const std::string exact = "%s = call float @llvm.sqrt.f32(float %a)\n %r = fdiv float 1.0, %s";
  EXPECT_THAT(pinned(exact + ", !fpmath !{float 2.5}"), HasSubstr("@kl.inverse_root(float %a)"));
  EXPECT_THAT(pinned(exact), Not(HasSubstr("inverse_root")));
}

}  // namespace
}  // namespace kl::cpu
