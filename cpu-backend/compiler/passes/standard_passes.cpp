#include "cpu-backend/compiler/passes/standard_passes.h"

using namespace llvm;

namespace kl::cpu {
namespace {

void hoist(Function& function, Optimiser& optimiser, const std::string& loop_passes) {
  if (!is_huge(function)) optimiser.run(function, "loop-mssa(" + loop_passes + ")");
}

}  // namespace

void fold_constants(WorkItem& stage, const LaunchContext& context) {
  context.optimiser.run(*stage.function, "lower-expect,early-cse,simplifycfg");
}

void promote_arrays(WorkItem& stage, const LaunchContext& context) {
  context.optimiser.run(*stage.function, "sroa");
}

void simplify(WorkItem& stage, const LaunchContext& context) {
  context.optimiser.run(*stage.function, "combine,simplifycfg");
  hoist(*stage.function, context.optimiser, "licm<no-allowspeculation>,loop-rotate,licm");
  context.optimiser.run(*stage.function, "simplifycfg,loop-simplify");
}

void optimise_item(WorkItem& stage, const LaunchContext& context) {
  context.optimiser.run(
      *stage.function,
      "gvn<no-pre;no-load-pre>,correlated-propagation,combine,simplifycfg<hoist-common-insts>");
  hoist(*stage.function, context.optimiser, "licm");
  context.optimiser.run(*stage.function, "dse,adce");
}

void optimise_entry(Entry& stage, const LaunchContext& context) {
  context.optimiser.run(*stage.function, "sroa,early-cse,simplifycfg,combine");
  hoist(*stage.function, context.optimiser, "licm");
  context.optimiser.run(*stage.function, "loop(indvars,loop-deletion),early-cse,simplifycfg");
}

}  // namespace kl::cpu
