#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace kl::cpu::watch {

/// Which accesses a kernel's own locks and flags may order. A kernel is taken to have such only if it fences,
/// uses an atomic stronger than relaxed, or branches on an exchange. Counting with atomics orders nothing.
class AtomicOrder {
public:
  explicit AtomicOrder(llvm::Function& function);

  /// Whether an atomic or volatile write can follow it.
  bool may_be_released(const llvm::Instruction& access) const { return released_.contains(&access); }
  /// Whether it can follow an atomic or volatile read whose result is used.
  bool may_have_acquired(const llvm::Instruction& access) const { return acquired_.contains(&access); }

private:
  llvm::DenseSet<const llvm::Instruction*> released_;
  llvm::DenseSet<const llvm::Instruction*> acquired_;
};

/// Whether it is a plain read that only decides whether an atomic on the same memory is worth making. A stale
/// value then costs an atomic, and changes no result.
bool guards_atomic(const llvm::Instruction& access);

/// Whether it reads memory in a way that is meant to see what other work-items write meanwhile.
bool observes_others(const llvm::Instruction& instruction);

}  // namespace kl::cpu::watch
