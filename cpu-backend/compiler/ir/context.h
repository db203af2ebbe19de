#pragma once

#include <llvm/IR/LLVMContext.h>

#include "cpu-backend/compiler/ir/remarks.h"
#include "cpu-backend/compiler/program_ir.h"
#include "cpu-backend/compiler/specialisation.h"
#include "cpu-backend/compiler/tactic.h"
#include "cpu-backend/compiler/target/optimiser.h"
#include "cpu-backend/compiler/target/target.h"

namespace kl::cpu {

/// What one compilation works with. It must outlive the stages that are made with it.
struct Tools {
  explicit Tools(const CodeOptions& options);

  CodeOptions options;
  llvm::LLVMContext llvm_context;
  Target target;
  Optimiser optimiser;
  Remarks remarks;
};

/// What a pass is given beside its stage, before anything is known of the launch. Passes hand nothing on
/// through this.
struct ProgramContext {
  ProgramContext(const ProgramIr& program, const KernelInfo& kernel, Tools& tools);

  const ProgramIr& program;
  const CodeOptions& options;
  const KernelInfo& kernel;
  llvm::LLVMContext& llvm_context;
  const Target& target;
  Optimiser& optimiser;
  Remarks& remarks;
};

/// The same, with the facts about the launch.
struct LaunchContext : ProgramContext {
  const Specialisation& facts;
  Tactic tactic;
  unsigned bundle = 0;  ///< as in `TileRule`
  /// The size of the groups, if they are joined as in `TileRule`. The facts are then about groups, as if each
  /// were a work-item.
  std::optional<Extent> joined;

  /// The ranges of `Param::position` in a work-group, which may be `flat`, or in a bundle.
  Extent group_positions(bool flat) const;

  /// Whether there are too few work-items to fill lanes: in a group, if the kernel is `grouped`, or else in
  /// the launch once each core has its share.
  bool lacks_items(bool grouped) const;
};

}  // namespace kl::cpu
