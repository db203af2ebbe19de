#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// Whether all lanes update one place, in a way that a single update can stand for.
bool can_merge_lanes(const WideBuilder& b, const llvm::AtomicRMWInst& update);

/// Emits that single update. Each lane's result is what it would have seen had the lanes gone in order.
llvm::Value* emit_merged_atomic(WideBuilder& b, llvm::AtomicRMWInst& update, const Row& row);

/// The operand that leaves memory as it is, for an operation whose updates can be combined in any order.
llvm::Constant* identity_of(llvm::AtomicRMWInst::BinOp operation, llvm::Type* type);

}  // namespace kl::cpu
