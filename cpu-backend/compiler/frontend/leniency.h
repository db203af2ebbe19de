#pragma once

namespace llvm {
class Module;
}

namespace kl::cpu {

/// Drops the assumptions that Clang takes from the letter of the language, and that real programs break:
/// - that an `inline` function has another, external definition, as in C99;
/// - that a buffer is aligned for its vector type, which one that wraps memory from `malloc` is not.
void loosen_rules(llvm::Module& module);

}  // namespace kl::cpu
