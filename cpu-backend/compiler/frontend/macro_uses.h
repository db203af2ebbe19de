#pragma once

#include <llvm/Support/JSON.h>

#include <memory>

namespace clang {
class CompilerInstance;
}

namespace kl::cpu {

/// Listens to one parse for the macros that a source lacks, tests or sets itself: the `macros` of an outline
/// in docs/driver.md. It takes the compiler's diagnostics over.
class MacroUses {
public:
  explicit MacroUses(clang::CompilerInstance& compiler);

  /// After the parse, while the compiler still has its preprocessor.
  llvm::json::Array describe() const;
  llvm::json::Array constants() const;
  unsigned errors() const;

private:
  class Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace kl::cpu
