#pragma once

namespace llvm {
class Instruction;
}

namespace kl::cpu {

struct Compilation;

/// Makes work-items take turns, a few iterations each, in loops that walk down columns of memory. The
/// tile then reads whole rows at a time, which the caches and prefetchers are built for.
void schedule_loops(Compilation& compilation);

/// Whether a load is in such a loop, which reads more rows at once than prefetchers follow well.
bool reads_in_turns(const llvm::Instruction& load);

/// Puts a yield after each loop that has barriers and is followed by more than a little work. That work then
/// gets a region of its own, and the loop's regions are planned for what they do every time.
void separate_loop_tails(Compilation& compilation);

}  // namespace kl::cpu
