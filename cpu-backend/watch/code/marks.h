#pragma once

#include <llvm/ADT/MapVector.h>

#include "cpu-backend/watch/code/draft.h"

namespace kl::cpu::watch {

/// Computes a `Mark` beside each lane of every value that may stem from memory that nobody wrote.
class Marks {
public:
  /// Finds those values, if the draft's use tracks marks at all.
  explicit Marks(Draft& draft);

  bool may_be_marked(const llvm::Value& value) const { return suspects_.contains(&value); }

  /// The marks of a value that has been visited: an `i32`, or a vector of them.
  llvm::Value* of(llvm::Value& value) const;
  /// Any one of them that is not 0.
  llvm::Value* any_of(llvm::IRBuilderBase& b, llvm::Value& value) const;
  llvm::Type* type_for(const llvm::Type* type) const;

  /// Derives an instruction's marks from its operands'. Call it for each one, definitions before uses.
  void visit(llvm::Instruction& instruction);
  /// For a load, in place of that.
  void set(llvm::Instruction& load, llvm::Value* marks) { marks_[&load] = marks; }
  /// A branch that only chooses between values is like `select`: its mark passes to those values, and does
  /// not count yet. Returns whether this is one.
  bool pass_on_choice(llvm::Instruction& branch);
  /// After the last visit.
  void finish();

private:
  /// The marks of the choices that have led to a block.
  struct Choices {
    llvm::AllocaInst* pending = nullptr;
    llvm::LoadInst* made = nullptr;  ///< at the top of that block
  };

  Choices& choices_at(llvm::BasicBlock& join);
  llvm::Value* derive(llvm::IRBuilderBase& b, llvm::Instruction& instruction);
  llvm::Value* merge(llvm::IRBuilderBase& b, llvm::Type* type, llvm::Value* marks,
                     llvm::Value& operand) const;

  llvm::Function& function_;
  llvm::IntegerType* mark_type_;
  llvm::DenseMap<const llvm::Instruction*, llvm::BasicBlock*> joins_;  ///< of the branches that are choices
  llvm::MapVector<const llvm::BasicBlock*, Choices> choices_;
  llvm::DenseSet<const llvm::Value*> suspects_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> marks_;
  llvm::SmallVector<std::pair<llvm::PHINode*, llvm::PHINode*>> phis_;  ///< each with that of its marks
  llvm::SmallVector<llvm::Instruction*> unset_;
};

}  // namespace kl::cpu::watch
