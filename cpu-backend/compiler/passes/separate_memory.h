#pragma once

namespace kl::cpu {

struct Compilation;

/// Tells LLVM which accesses cannot meet: those of buffers that do not overlap, and of different local and
/// private arrays.
void separate_memory(Compilation& compilation);

}  // namespace kl::cpu
