#pragma once

#include <llvm/Support/JSON.h>

namespace clang {
class FunctionDecl;
}

namespace kl::cpu {

struct ParameterUses {
  llvm::json::Array parameters;
  llvm::json::Array group_sizes;
};

/// What a kernel, with the functions that it calls, does with each of its parameters and ids: those members
/// of an outline in docs/driver.md. Values are followed without regard to order or branches, so these are
/// hints.
ParameterUses parameter_uses(const clang::FunctionDecl& kernel);

}  // namespace kl::cpu
