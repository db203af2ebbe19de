#include "cpu-backend/compiler/passes/summarise_subroutines.h"

#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/analysis/obstacles.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"
#include "cpu-backend/compiler/passes/settle_flags.h"
#include "cpu-backend/compiler/vectoriser/combine_accesses.h"

using namespace llvm;

namespace kl::cpu {

void summarise_subroutines(WorkItem& stage, const LaunchContext& context) {
  drop_unreached_subroutines(*stage.function);
  const TargetTraits& target = context.target.traits();
  // A subroutine's pointers need not be those of whole buffers.
  Specialisation facts = context.facts;
  facts.aligned_memory = false;
  const auto functions = with_subroutines(*stage.function);
  for (Function* function : drop_end(functions)) {
    if (stage.runs_singly || is_huge(*function) || (takes_references(*function) && stage.shared_bytes == 0)) {
      set_summary(*function, {.has_wide_form = false});
      continue;
    }
    canonicalise_control_flow(*function, context.optimiser);
    settle_poison_flags(*function, facts.small_memory);
    const auto analyse = [&] {
      const auto is_likely_to_vary = [&](const Argument& parameter) {
        return !takes_references(*function) ||
               (!parameter.getType()->isPointerTy() && &parameter != slot_count(*function));
      };
      return Shapes(*function, subroutine_axis(*function, target.lanes(), is_likely_to_vary),
                    facts.small_memory);
    };
    if (combine_accesses(*function, analyse(), facts)) context.optimiser.run(*function, "dce");
    const Shapes shapes = analyse();
    const auto returns = [](const BasicBlock& block) { return isa<ReturnInst>(block.getTerminator()); };
    set_summary(*function,
                {.scalar_cost = scalar_cost(shapes, target),
                 .vector_cost = vector_cost(shapes, target),
                 .has_wide_form = count_if(*function, returns) == 1 && !find_obstacle(shapes).reason});
  }
}

}  // namespace kl::cpu
