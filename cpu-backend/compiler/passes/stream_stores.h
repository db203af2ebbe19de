#pragma once

namespace llvm {
class Instruction;
}

namespace kl::cpu {

struct Compilation;

/// Marks the stores to huge buffers that the kernel never reads. Written past the caches, their lines need
/// not be fetched first, and would not have stayed until the next kernel anyway.
void mark_streaming_stores(Compilation& compilation);

bool is_streaming(const llvm::Instruction& store);

}  // namespace kl::cpu
