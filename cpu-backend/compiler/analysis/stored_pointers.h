#pragma once

#include <llvm/IR/Function.h>
#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu {

/// Whether the kernel may reach global memory through a pointer that it read from memory or made from an
/// integer. Such a pointer can lead into any of its buffers, or into memory that is no argument.
bool follows_stored_pointers(llvm::Function& function, const KernelInfo& kernel);

}  // namespace kl::cpu
