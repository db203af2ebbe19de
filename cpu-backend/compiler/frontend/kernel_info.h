#pragma once

#include <vector>

#include "cpu-backend/compiler/program_ir.h"

namespace llvm {
class Module;
}

namespace kl::cpu {

/// The kernels of a linked module. Throws `BuildError` if one of them could never run.
std::vector<KernelInfo> describe_kernels(const llvm::Module& module);

}  // namespace kl::cpu
