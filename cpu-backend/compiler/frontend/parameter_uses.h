#pragma once

#include <llvm/Support/JSON.h>

namespace clang {
class FunctionDecl;
}

namespace kl::cpu {

/// What a kernel, with the functions that it calls, does with each of its parameters: the `parameters` of an
/// outline in docs/driver.md. Values are followed without regard to order or branches, so these are hints.
llvm::json::Array parameter_uses(const clang::FunctionDecl& kernel);

}  // namespace kl::cpu
