#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// A varying address as `root + constant + bytes`, with 32 bits for each lane.
struct Offsets {
  llvm::Value* root = nullptr;  ///< lies in the object that the lanes at work access
  std::int64_t constant = 0;
  llvm::Value* bytes = nullptr;  ///< null where such offsets are unsafe

  llvm::Value* base(llvm::IRBuilderBase& b) const {
    return constant == 0 ? root : b.CreatePtrAdd(root, b.getInt64(constant));
  }
};

/// Emits addresses as offsets. Those that differ by a constant, as a record's fields do, get the same
/// `bytes`, so all of one object's results must be emitted in one block.
class OffsetBuilder {
public:
  OffsetBuilder(WideBuilder& b, unsigned row) : b_(b), row_(row) {}

  Offsets of(llvm::Value* address);

private:
  /// The low word of an integer: `lanes + constant`.
  struct Word {
    llvm::Value* lanes = nullptr;  ///< null for 0
    std::uint32_t constant = 0;
  };

  Word low_word(llvm::Value* value, unsigned depth);
  Word of_operation(llvm::BinaryOperator& operation, unsigned depth);
  llvm::Value* whole(Word word);
  llvm::Value* leaf(llvm::Value* value);
  llvm::Value* number(std::uint32_t value) const;
  llvm::Value* apply(llvm::Instruction::BinaryOps opcode, llvm::Value* x, llvm::Value* y);
  llvm::Value* add(llvm::Value* x, llvm::Value* y);

  WideBuilder& b_;
  unsigned row_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> leaves_;
  llvm::DenseMap<std::tuple<unsigned, llvm::Value*, llvm::Value*>, llvm::Value*> results_;
};

}  // namespace kl::cpu
