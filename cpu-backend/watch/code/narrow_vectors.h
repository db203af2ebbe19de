// Clang reads a whole vector for `v.x`, and writes a whole one back for `v.x = 1`. These leave the accesses
// that the source means, since the other lanes may be another work-item's.
#pragma once

namespace llvm {
class Function;
}

namespace kl::cpu::watch {

void narrow_vector_stores(llvm::Function& function);

/// Only where at most `most_lanes` of the lanes are used. The whole load stays, unused, since its address
/// must still be valid.
void narrow_vector_loads(llvm::Function& function, unsigned most_lanes);

}  // namespace kl::cpu::watch
