// What the passes that unroll loops share. Sizes are in instructions. Each is later multiplied by the
// registers per value, and compile time with it.
#pragma once

#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <optional>

#include "cpu-backend/compiler/analysis/locality.h"

namespace kl::cpu {

/// Up to this size a loop is unrolled for its own sake.
inline constexpr std::uint64_t short_loop_size = 220;

std::uint64_t body_size(const llvm::Loop& loop);

/// Whether `value` follows from constants, tables of them and the counters of loops inside `nest`, and so is
/// known once they are unrolled.
bool follows_from_counters(const llvm::Value* value, const llvm::Loop& nest,
                           llvm::SmallPtrSetImpl<const llvm::Value*>& seen);

/// The size of `loop` with it and all inside it unrolled, or 0. An inner count may depend on the outer ones.
std::uint64_t unrolled_size(const llvm::Loop& loop, const llvm::Loop& nest, llvm::ScalarEvolution& evolution);

/// Leaves a request for the optimiser's `unroll-marked`, in the place of any other.
void mark_for_unroller(llvm::Loop& loop, llvm::StringRef request, std::optional<unsigned> count = {});

void unroll_now(llvm::Loop& loop, const llvm::UnrollLoopOptions& options, LoopAnalyses& analyses);

}  // namespace kl::cpu
