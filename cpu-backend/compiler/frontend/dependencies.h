#pragma once

#include <vector>

namespace llvm {
class Function;
class GlobalValue;
}  // namespace llvm

namespace kl::cpu {

/// The functions and variables that `kernel` reaches, itself included. Throws `BuildError`, with the source
/// line, at one that is not defined, at recursion and at inline assembly.
std::vector<const llvm::GlobalValue*> checked_dependencies(const llvm::Function& kernel);

}  // namespace kl::cpu
