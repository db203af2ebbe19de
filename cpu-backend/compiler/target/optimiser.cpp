#include "cpu-backend/compiler/target/optimiser.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>

#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include "cpu-backend/compiler/diagnostics.h"
#include "cpu-backend/compiler/program_ir.h"

using namespace llvm;

namespace kl::cpu {

struct Optimiser::Managers {
  explicit Managers(TargetMachine& machine) : builder(&machine), library(machine.getTargetTriple()) {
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
            passes.addPass(InstCombinePass());
          else if (name == "infer-spaces")
            passes.addPass(InferAddressSpacesPass(static_cast<unsigned>(AddressSpace::generic)));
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
