#pragma once

namespace kl::cpu {

struct Compilation;

/// Makes work-items take turns, a few iterations each, in loops that walk down columns of memory. The
/// tile then reads whole rows at a time, which the caches and prefetchers are built for.
void schedule_loops(Compilation& compilation);

}  // namespace kl::cpu
