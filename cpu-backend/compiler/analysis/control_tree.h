#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace kl::cpu {

/// A function's blocks as a tree in which every forward edge leads to a later child of some ancestor: the
/// dominator tree, with the blocks that follow a loop moved out of it. Running the children in order, each
/// for the work-items that are due there, runs every work-item's own path and reconverges as early as can be.
///
/// The function must be as `canonicalise_control_flow` leaves it: reducible, in loop-simplify and LCSSA form,
/// and without unreachable blocks.
class ControlTree {
public:
  struct Node {
    llvm::BasicBlock* block = nullptr;
    llvm::Loop* loop = nullptr;  ///< the one that `block` heads
    Node* parent = nullptr;
    llvm::SmallVector<Node*, 2> children;
    llvm::SmallVector<Node*, 1> after;  ///< of a loop: the children that run when it has ended

    // Set by `classify`, relative to the work-items that ran the parent.
    bool certain = true;          ///< all of them come here
    bool split = false;           ///< some may come by one edge, and others by another or not at all
    bool divergent_join = false;  ///< they may come by different edges or in different iterations
    bool divergent_loop = false;  ///< they may leave `loop` in different iterations

    /// Whether this block may run for only some of the work-items that ran its parent.
    bool masked() const { return split && !certain; }
  };

  explicit ControlTree(llvm::Function& function);
  ControlTree(const ControlTree&) = delete;

  /// Works out the nodes' flags, given which terminators send work-items different ways.
  void classify(llvm::function_ref<bool(const llvm::Instruction&)> diverges);

  const Node& root() const { return nodes_.front(); }
  const Node& operator[](const llvm::BasicBlock* block) const { return *index_.lookup(block); }
  /// In reverse post-order.
  const std::vector<Node>& nodes() const { return nodes_; }
  const llvm::LoopInfo& loops() const { return loops_; }
  const llvm::DominatorTree& dominators() const { return dominators_; }

  /// Whether either all work-items or none run `block`, in step.
  bool is_convergent(const llvm::BasicBlock* block) const;

  /// Whether a work-item can start the next iteration of `loop` while another of its iteration is at `block`.
  bool can_be_overtaken(const llvm::BasicBlock* block, const llvm::Loop& loop) const;

private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<Node> nodes_;
  llvm::DenseMap<const llvm::BasicBlock*, Node*> index_;
};

}  // namespace kl::cpu
