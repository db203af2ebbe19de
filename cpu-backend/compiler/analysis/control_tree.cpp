#include "cpu-backend/compiler/analysis/control_tree.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "cpu-backend/compiler/diagnostics.h"

using namespace llvm;

namespace kl::cpu {
namespace {

using Node = ControlTree::Node;

/// Where work-items go on from a subtree (null: they return), and whether only some may go there.
using Escapes = SmallMapVector<const BasicBlock*, bool, 4>;
using Diverges = function_ref<bool(const Instruction&)>;

Escapes classify_subtree(Node& node, Diverges diverges);

/// Passes the `pending` work-items through `children`, leaving those that go further.
void route(ArrayRef<Node*> children, Escapes& pending, Diverges diverges) {
  for (Node* child : children) {
    child->certain = pending.size() == 1;
    child->split = pending.lookup(child->block);
    if (!child->loop && !child->block->getSinglePredecessor()) child->divergent_join = child->split;
    pending.erase(child->block);
    for (const auto& [target, split] : classify_subtree(*child, diverges))
      pending[target] |= split || child->masked();
  }
}

Escapes classify_subtree(Node& node, Diverges diverges) {
  Escapes pending;
  const Instruction& terminator = *node.block->getTerminator();
  for (const BasicBlock* successor : successors(node.block)) pending[successor] = diverges(terminator);
  if (pending.empty()) pending[nullptr] = false;
  route(node.children, pending, diverges);
  if (!node.loop) return pending;

  node.divergent_loop = any_of(pending, [](const auto& escape) { return escape.second; });
  pending.erase(node.block);
  // An exit that all remaining work-items take at once finds them in the same iteration.
  const BasicBlock* latch = node.loop->getLoopLatch();
  for (Node* exit : node.after) {
    const bool at_once = exit->block->getSinglePredecessor() == latch && !diverges(*latch->getTerminator()) &&
                         none_of(*node.loop, [&](const Loop* inner) { return inner->contains(latch); });
    exit->divergent_join = pending.lookup(exit->block) && !at_once;
  }
  if (node.divergent_loop)
    for (auto& escape : pending) escape.second = true;
  route(node.after, pending, diverges);
  return pending;
}

}  // namespace

ControlTree::ControlTree(Function& function) : dominators_(function), loops_(dominators_) {
  nodes_.reserve(function.size());
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    Node& node = nodes_.emplace_back();
    node.block = block;
    index_[block] = &node;
    if (loops_.isLoopHeader(block)) node.loop = loops_.getLoopFor(block);
    if (block->isEntryBlock()) continue;
    // Anything else would be vectorised into wrong code.
    for (const BasicBlock* successor : successors(block))
      if (index_.contains(successor) && !dominators_.dominates(successor, block))
        throw CompileError("internal error: a loop has several entries");

    const BasicBlock* dominator = dominators_[block]->getIDom()->getBlock();
    const Loop* left = nullptr;
    for (const Loop* loop = loops_.getLoopFor(dominator); loop && !loop->contains(block);
         loop = loop->getParentLoop())
      left = loop;
    node.parent = index_[left ? left->getHeader() : dominator];
    if (left)
      node.parent->after.push_back(&node);
    else
      node.parent->children.push_back(&node);
  }
}

void ControlTree::classify(Diverges diverges) {
  classify_subtree(nodes_.front(), diverges);
}

bool ControlTree::is_convergent(const BasicBlock* block) const {
  for (const Node* node = &(*this)[block]; node; node = node->parent)
    if (node->masked() || (node->divergent_loop && node->loop->contains(block))) return false;
  return true;
}

bool ControlTree::can_be_overtaken(const BasicBlock* block, const Loop& loop) const {
  const bool can_be_skipped = !dominators_.dominates(block, loop.getLoopLatch());
  for (const Node* node = &(*this)[block]; node->loop != &loop; node = node->parent)
    if ((can_be_skipped && node->masked()) || (node->divergent_loop && node->loop->contains(block)))
      return true;
  return false;
}

}  // namespace kl::cpu
