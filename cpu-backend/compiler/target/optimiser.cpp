#include "cpu-backend/compiler/target/optimiser.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>

#include <mutex>

#include "cpu-backend/compiler/diagnostics.h"
#include "cpu-backend/compiler/program_ir.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// InstCombine, without a fault of LLVM 22's (llvm-project#215453): it moves a masked load down to the select
/// that is its only user, past any store. So each such load has a second user while it runs.
struct CombinePass : PassInfoMixin<CombinePass> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    using PatternMatch::m_Intrinsic;
    for (Instruction& load : instructions(function))
      if (PatternMatch::match(&load, m_Intrinsic<Intrinsic::masked_load>()))
        IRBuilder<>(load.getNextNode()).CreateIntrinsic(Intrinsic::fake_use, ArrayRef<Type*>(), {&load});
    const PreservedAnalyses preserved = InstCombinePass().run(function, analyses);
    bool has_held_loads = false;
    for (Instruction& user : make_early_inc_range(instructions(function))) {
      if (!PatternMatch::match(&user, m_Intrinsic<Intrinsic::fake_use>())) continue;
      user.eraseFromParent();
      has_held_loads = true;
    }
    return has_held_loads ? PreservedAnalyses::none() : preserved;
  }
};

/// LLVM 22 vectorises a loop on the assumption that its indices do not wrap round, and leaves out some of the
/// tests of that (llvm-project#215690). Nor is a loop copied to forward its stores. The options are the
/// driver's own, whose LLVM is linked in statically.
void forbid_assumptions_about_loops() {
  for (const char* limit : {"vectorize-scev-check-threshold", "loop-load-elimination-scev-check-threshold",
                            "runtime-check-per-loop-load-elim"})
    cl::getRegisteredOptions().at(limit)->addOccurrence(0, {}, "0");
}

void leave_order_alone() {
  // InstCombine would move a sum's chains one after another into the block that stores it, and spill the
  // terms.
  cl::getRegisteredOptions().at("instcombine-code-sinking")->addOccurrence(0, {}, "false");
  // The processor reorders anyway, and this takes a twelfth of the code generator's time.
  cl::getRegisteredOptions().at("disable-post-ra")->addOccurrence(0, {}, "true");
}

}  // namespace

struct Optimiser::Managers {
  explicit Managers(TargetMachine& machine) : builder(&machine), library(machine.getTargetTriple()) {
    static std::once_flag configured;
    std::call_once(configured, [] {
      forbid_assumptions_about_loops();
      leave_order_alone();
    });
    // Kernels have no C library for the passes to call.
    library.disableAllFunctions();
    functions.registerPass([this] { return TargetLibraryAnalysis(library); });
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    builder.registerPipelineParsingCallback(
        [](StringRef name, FunctionPassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
          if (name == "combine")
            passes.addPass(CombinePass());
          else if (name == "infer-spaces")
            passes.addPass(InferAddressSpacesPass(static_cast<unsigned>(AddressSpace::generic)));
          else if (name == "infer-local")
            passes.addPass(InferAddressSpacesPass(static_cast<unsigned>(AddressSpace::local)));
          else if (name == "unroll-marked")
            passes.addPass(LoopUnrollPass(LoopUnrollOptions(2, /*OnlyWhenForced=*/true).setPeeling(false)));
          else
            return false;
          return true;
        });
  }

  PassBuilder builder;
  TargetLibraryInfoImpl library;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};

Optimiser::Optimiser(TargetMachine& machine) : managers_(std::make_unique<Managers>(machine)) {}

Optimiser::~Optimiser() = default;

void Optimiser::run(Function& function, StringRef passes) {
  FunctionPassManager manager;
  if (Error error = managers_->builder.parsePassPipeline(manager, passes))
    throw CompileError("internal error: " + toString(std::move(error)));
  manager.run(function, managers_->functions);
  // Our own passes change the function without telling the managers.
  managers_->loops.clear();
  managers_->functions.clear();
}

}  // namespace kl::cpu
