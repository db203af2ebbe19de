#pragma once

#include <vector>

#include "cpu-backend/compiler/program_ir.h"

namespace llvm {
class Module;
}

namespace kl::cpu {

/// Fills in the kernels and variables of a linked module. Throws `BuildError` if a kernel could never run.
void describe_program(const llvm::Module& module, ProgramIr& program);

}  // namespace kl::cpu
