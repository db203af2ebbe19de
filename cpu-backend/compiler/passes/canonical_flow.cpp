#include "cpu-backend/compiler/passes/canonical_flow.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/target/optimiser.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// An edge to one of a cycle's entries.
struct Edge {
  BasicBlock* from = nullptr;
  unsigned entry = 0;
  BasicBlock* detour = nullptr;  ///< on its way to the new header
};

/// The edges into `cycle`, and those that go back to its header.
SmallVector<Edge> edges_to_reroute(const Cycle& cycle) {
  SmallVector<Edge> edges;
  for (const auto [index, entry] : enumerate(cycle.entries()))
    for (BasicBlock* from : SmallSetVector<BasicBlock*, 4>(pred_begin(entry), pred_end(entry)))
      if (entry == cycle.getHeader() || !cycle.contains(from))
        edges.push_back({from, static_cast<unsigned>(index)});
  return edges;
}

/// Passes what `phi` gets by the rerouted edges through a phi at the insertion point.
void reroute_phi(IRBuilder<>& b, PHINode& phi, unsigned entry, ArrayRef<Edge> edges) {
  PHINode* passed = b.CreatePHI(phi.getType(), edges.size(), phi.getName());
  for (const Edge& edge : edges) {
    if (edge.entry != entry) {
      passed->addIncoming(PoisonValue::get(phi.getType()), edge.detour);
      continue;
    }
    passed->addIncoming(phi.getIncomingValueForBlock(edge.from), edge.detour);
    phi.removeIncomingValueIf([&](unsigned i) { return phi.getIncomingBlock(i) == edge.from; },
                              /*DeletePHIIfEmpty=*/false);
  }
  phi.addIncoming(passed, b.GetInsertBlock());
}

/// Gives `cycle` a new header, which branches to the entry that the work-item was bound for. The cycles
/// round it must be reducible, or some definitions would no longer dominate their uses.
void merge_entries(const Cycle& cycle) {
  const auto& entries = cycle.getEntries();
  Function& function = *entries.front()->getParent();
  auto* header = BasicBlock::Create(function.getContext(), "entries", &function, entries.front());
  SmallVector<Edge> edges = edges_to_reroute(cycle);

  IRBuilder<> b(header);
  PHINode* wanted = b.CreatePHI(b.getInt32Ty(), edges.size(), "wanted");
  for (Edge& edge : edges) {
    edge.detour = BasicBlock::Create(function.getContext(), "detour", &function, header);
    IRBuilder<>(edge.detour).CreateBr(header);
    edge.from->getTerminator()->replaceSuccessorWith(entries[edge.entry], edge.detour);
    wanted->addIncoming(b.getInt32(edge.entry), edge.detour);
  }
  for (const auto [index, entry] : enumerate(entries))
    for (PHINode& phi : entry->phis()) reroute_phi(b, phi, index, edges);
  SwitchInst* choice = b.CreateSwitch(wanted, entries.front());
  for (unsigned index = 1; index < entries.size(); ++index)
    choice->addCase(b.getInt32(index), entries[index]);
}

/// Mends the outermost irreducible cycles at or inside `cycle`, and says whether there were any.
bool merge_outermost_entries(const Cycle& cycle) {
  if (!cycle.isReducible()) {
    merge_entries(cycle);
    return true;
  }
  bool changed = false;
  for (const Cycle* inner : cycle.children()) changed |= merge_outermost_entries(*inner);
  return changed;
}

/// Where the ways of a branch meet at a block that others come to as well, lets them meet just before it. A
/// branch that differs between work-items then spoils no value that the others bring, as in one case of an
/// interpreter's switch.
void join_branches_early(Function& function) {
  if (is_huge(function)) return;
  DominatorTree dominators(function);
  const PostDominatorTree post_dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<std::pair<BasicBlock*, BasicBlock*>> forks;
  for (const DomTreeNode* node : post_order(dominators.getRootNode())) {
    BasicBlock* fork = node->getBlock();
    BasicBlock* join = post_dominators[fork]->getIDom()->getBlock();
    if (isa<BranchInst>(fork->getTerminator()) && succ_size(fork) > 1 && join &&
        !dominators.dominates(fork, join) && loops.getLoopFor(fork) == loops.getLoopFor(join))
      forks.emplace_back(fork, join);
  }
  for (const auto& [fork, join] : forks) {
    SmallSetVector<BasicBlock*, 4> ways;
    for (BasicBlock* from : predecessors(join))
      if (dominators.dominates(fork, from)) ways.insert(from);
    const auto is_plain = [](const BasicBlock* way) { return isa<BranchInst>(way->getTerminator()); };
    if (ways.size() > 1 && all_of(ways, is_plain) && !loops.isLoopHeader(join))
      SplitBlockPredecessors(join, ways.getArrayRef(), ".join", &dominators);
  }
}

}  // namespace

void make_reducible(Function& function) {
  EliminateUnreachableBlocks(function);
  for (bool changed = true; changed;) {
    changed = false;
    CycleInfo cycles;
    cycles.compute(function);
    for (const Cycle* cycle : cycles.toplevel_cycles()) changed |= merge_outermost_entries(*cycle);
  }
}

void canonicalise_control_flow(Function& function, Optimiser& optimiser, bool keeps_switches) {
  make_reducible(function);
  if (!keeps_switches) {
    optimiser.run(function, "loop-simplify");
    join_branches_early(function);
    optimiser.run(function, "lower-switch");
  }
  optimiser.run(function, "unreachableblockelim,loop-simplify,lcssa");
}

}  // namespace kl::cpu
