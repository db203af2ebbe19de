#pragma once

#include <llvm/ADT/Twine.h>
#include <llvm/IR/DebugLoc.h>
#include <llvm/IR/Function.h>

#include <vector>

#include "cpu-backend/compiler/diagnostics.h"

namespace kl::cpu {

/// docs/compiler.md lists these for users.
enum class RemarkKind { vectorised, scalar, gather, scatter, schedule };

/// The decisions of one compilation, each once.
class Remarks {
public:
  /// A remark that has no source line of its own gets that of `kernel`.
  void set_kernel(const llvm::Function& kernel) { kernel_ = kernel.getSubprogram(); }

  /// `where` may be empty.
  void add(const llvm::DebugLoc& where, RemarkKind kind, const llvm::Twine& text);

  const std::vector<Remark>& all() const { return remarks_; }

private:
  const llvm::DISubprogram* kernel_ = nullptr;
  std::vector<Remark> remarks_;
};

}  // namespace kl::cpu
