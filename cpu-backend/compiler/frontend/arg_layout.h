#pragma once

#include <cstddef>
#include <string>

namespace clang {
class ASTContext;
}

namespace llvm {
class Module;
}

namespace kl::cpu {

/// OpenCL C's name for a type of number, such as `ushort`.
std::string scalar_name(std::size_t bits, bool is_floating, bool is_signed);

/// Gives each kernel in `module` its `arg_layout_metadata`, from the syntax tree that it was made from.
void attach_arg_layouts(const clang::ASTContext& ast, llvm::Module& module);

}  // namespace kl::cpu
