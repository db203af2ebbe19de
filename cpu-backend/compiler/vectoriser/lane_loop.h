#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// Runs `instruction` once for each lane that is on, in order, and gives the wide result if it has one.
/// This can widen anything, in little code and much time.
llvm::Value* emit_lane_loop(WideBuilder& b, llvm::Instruction& instruction, const Row& row);

/// One such loop for several stores.
void emit_store_loop(WideBuilder& b, llvm::ArrayRef<llvm::Instruction*> stores, const Row& row);

}  // namespace kl::cpu
