#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Function.h>

#include <optional>

namespace kl::cpu {

/// Bytes at a constant distance from a pointer.
struct Piece {
  std::int64_t offset = 0;
  std::int64_t size = 0;
  llvm::Type* type = nullptr;
  bool is_written = false;

  std::int64_t end() const { return offset + size; }
};

/// What a function touches through its parameters that may point to private memory.
struct Footprint {
  /// For each parameter: pieces that do not overlap, in order. Nothing for one that is no such pointer.
  llvm::SmallVector<std::optional<llvm::SmallVector<Piece>>> pieces;
  /// Whether every call touches every piece, which must then be in bounds.
  bool is_certain = true;
  /// Whether no piece is read through one parameter after it was written through another, were the two equal.
  bool reads_before_writing = true;
};

/// Whether `type` is a pointer that may lead to private memory.
bool may_be_private(const llvm::Type& type);

/// Nothing if such a pointer is indexed by a variable, or used for anything but plain accesses to numbers.
std::optional<Footprint> footprint_of(llvm::Function& function);

}  // namespace kl::cpu
