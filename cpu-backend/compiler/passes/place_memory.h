#pragma once

namespace kl::cpu {

struct Compilation;

/// Moves local variables and the private arrays that are left into scratch memory. Where an array is only
/// ever accessed by elements of one size, work-items' copies are interleaved, so that neighbours with the
/// same index touch neighbouring memory.
void place_memory(Compilation& compilation);

}  // namespace kl::cpu
