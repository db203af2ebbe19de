#pragma once

namespace kl::cpu {

struct Compilation;

/// Where masks live in vector registers, keeps them as words from the comparison to the use. LLVM would
/// pack a vector of `i1` into bytes at the end of each block, and unpack it in the next.
void widen_masks(Compilation& compilation);

}  // namespace kl::cpu
