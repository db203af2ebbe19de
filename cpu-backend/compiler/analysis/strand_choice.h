#pragma once

#include <llvm/IR/Function.h>

#include "cpu-backend/compiler/target/cost_table.h"

namespace kl::cpu {

/// The loop of a region at which work-items would best take turns, in scalar code.
struct StrandLoop {
  llvm::Instruction* cut = nullptr;  ///< a turn ends before this; null if no loop can have strands
  /// Whether each iteration waits so long for the one before that other work-items could run meanwhile.
  bool has_idle_slots = false;
};

StrandLoop find_strand_loop(llvm::Function& region, const CostTable& costs);

}  // namespace kl::cpu
