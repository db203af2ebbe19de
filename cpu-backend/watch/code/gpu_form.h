#pragma once

#include "cpu-backend/watch/code/draft.h"

namespace kl::cpu::watch {

/// Does what every GPU's compiler does to a kernel's accesses, and nothing that suits a CPU: values are not
/// loaded twice, invariant loads leave loops, short loops are unrolled. No size or argument is known.
void optimise_as_for_gpu(llvm::Function& kernel, Optimiser& optimiser);

/// Finds neighbouring accesses to local memory that a GPU would make as one. Fills in `joined_sizes`.
void join_local_accesses(Draft& draft);

/// The work in a block, by line.
std::vector<Work> count_work(const Draft& draft, const llvm::BasicBlock& block);

}  // namespace kl::cpu::watch
