#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instruction.h>

namespace kl::cpu {

/// Sets of memory accesses that never touch each other's bytes, recorded as scoped-alias metadata.
/// Unlike `noalias` parameters, this says nothing about barriers, and stays true across work-items.
class AliasClasses {
public:
  /// Declares that `accesses` are apart from those of every earlier call.
  void add(llvm::ArrayRef<llvm::Instruction*> accesses);

  /// Whether two instructions were put in different classes.
  static bool apart(const llvm::Instruction& a, const llvm::Instruction& b);

private:
  llvm::MDNode* domain_ = nullptr;
  llvm::SmallVector<llvm::Metadata*> scopes_;
};

}  // namespace kl::cpu
