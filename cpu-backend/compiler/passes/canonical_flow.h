#pragma once

namespace llvm {
class Function;
}

namespace kl::cpu {

class Optimiser;

/// Gives every cycle a single entry. Such cycles come from `goto`, and from regions that start inside a loop.
/// LLVM 22's `fix-irreducible` is not used: it loses phi inputs when a block branches to two entries.
void make_reducible(llvm::Function& function);

/// Establishes what `ControlTree` needs, with every terminator a branch or the end of a path. Code that
/// will have no lanes may keep its switches, which become jump tables; it can still be analysed.
void canonicalise_control_flow(llvm::Function& function, Optimiser& optimiser, bool keeps_switches = false);

}  // namespace kl::cpu
