#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kl::cpu {

struct Compilation;

/// Finds the small buffers that the kernel only accumulates into, such as counters and histograms: every
/// access is the same atomic operation, and its result is unused. Each thread then keeps a tally of its own
/// in scratch memory, with plain instructions, and adds that to the buffer when its run of tasks ends.
void tally_atomics(Compilation& compilation);

/// In the entry function: starts the tally at `index` in `VariantLayout::tallies`, and gives its address.
llvm::Value* open_tally(Compilation& compilation, llvm::IRBuilder<>& b, unsigned index, llvm::Value* scratch,
                        llvm::Value* bytes);

void close_tally(Compilation& compilation, llvm::IRBuilder<>& b, unsigned index, llvm::Value* tally,
                 llvm::Value* buffer, llvm::Value* bytes);

}  // namespace kl::cpu
