#include "cpu-backend/compiler/passes/standard_passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "cpu-backend/compiler/ir/subroutine.h"

using namespace llvm;

namespace kl::cpu {
namespace {

void hoist(Function& function, Optimiser& optimiser, const std::string& loop_passes) {
  if (!is_huge(function)) optimiser.run(function, "loop-mssa(" + loop_passes + ")");
}

}  // namespace

void fold_constants(WorkItem& stage, const LaunchContext& context) {
  for (Function* function : with_subroutines(*stage.function))
    context.optimiser.run(*function, "lower-expect,early-cse,simplifycfg");
}

void promote_arrays(WorkItem& stage, const LaunchContext& context) {
  context.optimiser.run(*stage.function, "sroa");
}

void simplify(WorkItem& stage, const LaunchContext& context) {
  for (Function* function : with_subroutines(*stage.function)) {
    context.optimiser.run(*function, "combine,simplifycfg");
    hoist(*function, context.optimiser, "licm<no-allowspeculation>,loop-rotate,licm");
    context.optimiser.run(*function, "simplifycfg,loop-simplify");
  }
}

void optimise_item(WorkItem& stage, const LaunchContext& context) {
  const auto joins_vectors = [](const Instruction& i) {
    return isa<PHINode>(i) && i.getType()->isVectorTy();
  };
  for (Function* function : with_subroutines(*stage.function)) {
    // SROA gives a struct's members their vector types back.
    if (!stage.runs_singly && any_of(instructions(function), joins_vectors))
      context.optimiser.run(*function, "scalarizer");
    context.optimiser.run(
        *function, "gvn<no-pre;no-load-pre>,correlated-propagation,combine,simplifycfg<hoist-common-insts>");
    hoist(*function, context.optimiser, "licm");
    // What one iteration stores and the next loads stays in a register.
    if (!is_huge(*function)) context.optimiser.run(*function, "loop-load-elim");
    context.optimiser.run(*function, "dse,adce");
  }
}

void optimise_entry(Entry& stage, const LaunchContext& context) {
  for (Function* function : with_subroutines(*stage.function)) {
    context.optimiser.run(*function, "sroa,early-cse,simplifycfg,combine");
    hoist(*function, context.optimiser, "licm");
    context.optimiser.run(*function, "loop(indvars,loop-deletion),early-cse,simplifycfg");
  }
}

}  // namespace kl::cpu
