#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// Whether all lanes update one place, in a way that a single update can stand for.
bool can_merge_lanes(const WideBuilder& b, const llvm::AtomicRMWInst& update);

/// Emits that single update. Each lane's result is what it would have seen had the lanes gone in order.
llvm::Value* emit_merged_atomic(WideBuilder& b, llvm::AtomicRMWInst& update, const Row& row);

/// Whether `instruction` is an atomic that takes a loop over the lanes, and that nothing waits for.
bool is_scattered_update(const WideBuilder& b, const llvm::Instruction& instruction);

}  // namespace kl::cpu
