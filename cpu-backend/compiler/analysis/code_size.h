#pragma once

#include <llvm/IR/Function.h>

#include "cpu-backend/compiler/target/target.h"

namespace kl::cpu {

/// How many registers a value of `type` takes.
unsigned registers_for(const llvm::Type& type, const TargetTraits& target);

// About how many instructions the code generator will make. Each takes it some 30 µs.
unsigned code_size(const llvm::BasicBlock& block, const TargetTraits& target);
unsigned code_size(const llvm::Function& function, const TargetTraits& target);

/// Among how many threads to share the generation of a module's code. That does not depend on the machine,
/// so a version is the same wherever it is compiled.
unsigned code_shares(const llvm::Module& module, const TargetTraits& target);

}  // namespace kl::cpu
