#pragma once

#include <llvm/IR/Module.h>

namespace kl::cpu {

/// Turns images into global pointers, and samplers and events into `i64`. Each keeps its size.
void replace_opaque_types(llvm::Module& module);

}  // namespace kl::cpu
