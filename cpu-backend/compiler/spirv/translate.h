#pragma once

#include <llvm/IR/Module.h>
#include <memory>
#include "cpu-backend/compiler/spirv/module.h"

namespace kl::cpu::spirv {

/// What the build options mean for a module.
struct Liberties {
  bool fast_math = false;
  bool exact_division = false;
  bool needs_whole_groups = false;
};

/// The module as Clang would have given it: verified `spir64` IR whose built-ins are declarations. Throws
/// `ModuleError`.
std::unique_ptr<llvm::Module> translate(const Module& source, const Constants& constants,
                                        const Liberties& liberties, llvm::LLVMContext& context);

}  // namespace kl::cpu::spirv
