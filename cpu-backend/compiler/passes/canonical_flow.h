#pragma once

namespace llvm {
class Function;
}

namespace kl::cpu {

class Optimiser;

/// Gives every cycle a single entry. Such cycles come from `goto`, and from regions that start inside a loop.
/// LLVM 22's `fix-irreducible` is not used: it loses phi inputs when a block branches to two entries.
void make_reducible(llvm::Function& function);

/// Establishes what `ControlTree` needs, with every terminator a branch or the end of a path.
void canonicalise_control_flow(llvm::Function& function, Optimiser& optimiser);

}  // namespace kl::cpu
