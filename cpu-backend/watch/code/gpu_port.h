#pragma once

#include "cpu-backend/compiler/launch.h"

namespace llvm {
class Function;
}

namespace kl::cpu::watch {

struct GpuTarget {
  bool is_amd = false;
  unsigned warp = 32;
  Extent local{};
};

/// Puts a GPU's intrinsics in the place of the calls that are left in a kernel, and makes it an entry point.
/// An access to an image becomes one load or store. Throws `CompileError`.
void port_to_gpu(llvm::Function& kernel, const GpuTarget& target);

}  // namespace kl::cpu::watch
