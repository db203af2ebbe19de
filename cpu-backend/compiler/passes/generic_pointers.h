#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Gives each generic pointer its named address space where that can be seen, and expands `to_global`,
/// `to_local` and `to_private`. The other generic pointers stay plain addresses, of which nothing is assumed.
void resolve_generic_pointers(SourceKernel& stage, const ProgramContext& context);

/// Local and private memory are told from the rest by their addresses, which only the entry knows. Until then
/// a bound is a call of this function.
inline constexpr const char* scratch_bound_name = "kl.scratch_bound";
enum class ScratchBound { begin, end, private_begin, private_end };

/// Replaces those calls, all of which must be in the entry by now.
void bind_scratch_bounds(llvm::Module& module, llvm::ArrayRef<llvm::Value*> bounds);

}  // namespace kl::cpu
