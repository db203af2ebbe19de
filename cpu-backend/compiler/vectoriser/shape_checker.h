#pragma once

#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// Under `-kl-check`, emits tests of what `Shapes` and `ControlTree` claim: it works out each active lane's
/// value and path for itself, one instruction at a time, and compares that with what the vectoriser made.
class ShapeChecker {
public:
  explicit ShapeChecker(WideBuilder& b);

  /// Notes that `lanes` go from one block to another.
  void on_edge(const llvm::BasicBlock& from, llvm::BasicBlock& to, const Mask& lanes);
  /// Tests the `mask` that a block is run for, and its phis, which must be defined.
  void on_block(const ControlTree::Node& node, const Mask& mask);
  /// Tests an instruction's value, or the address that it accesses. It must have been widened.
  void on_instruction(llvm::Instruction& instruction, const Mask& mask);

private:
  bool has_claim(const llvm::Value& value) const;
  llvm::Value* active(const Mask& mask, unsigned row) const;
  /// A variable for each row, in which lanes leave what they bring to a phi, or that they came to a block.
  llvm::AllocaInst* record(const llvm::Value& key, llvm::Type* type, unsigned row);
  llvm::Value* compute_each_lane(llvm::Instruction& instruction, unsigned row);
  void compare(llvm::Value& value, const Mask& mask, llvm::function_ref<llvm::Value*(unsigned row)> actual);

  WideBuilder& b_;
  llvm::SmallPtrSet<const llvm::Value*, 16> undefined_;
  llvm::DenseMap<std::pair<const llvm::Value*, unsigned>, llvm::AllocaInst*> records_;
};

}  // namespace kl::cpu
