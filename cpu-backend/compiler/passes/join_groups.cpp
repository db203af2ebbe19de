#include "cpu-backend/compiler/passes/join_groups.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/DominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/RegionInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <deque>

#include "cpu-backend/compiler/analysis/shapes.h"
#include "cpu-backend/compiler/analysis/waiting.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"
#include "cpu-backend/compiler/passes/privatise_local.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Blocks with one way in and one way out, through which the members of a group may take different paths.
struct Detour {
  BasicBlock* first = nullptr;
  BasicBlock* last = nullptr;  ///< until it is sealed, the block that follows it
  SmallSetVector<BasicBlock*, 8> blocks;
};

/// Afterwards a barrier starts a block, and a fork is one.
void isolate_barriers_and_forks(Function& item) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(item))))
    if (is_barrier(*instruction) || (instruction->isTerminator() && instruction->getNumSuccessors() > 1))
      SplitBlock(instruction->getParent(), instruction);
}

std::optional<std::vector<Detour>> find_detours(Function& item, const Shapes& shapes) {
  DominatorTree dominators(item);
  PostDominatorTree post_dominators(item);
  DominanceFrontier frontier;
  frontier.analyze(dominators);
  RegionInfo regions;
  regions.recalculate(item, &dominators, &post_dominators, &frontier);

  SmallSetVector<llvm::Region*, 8> divergent;
  for (BasicBlock& block : item)
    if (shapes.diverges(*block.getTerminator())) divergent.insert(regions.getRegionFor(&block));
  std::vector<Detour> detours;
  for (llvm::Region* region : divergent) {
    if (region->isTopLevelRegion() ||
        any_of(region->blocks(), [](const BasicBlock* block) { return is_barrier(block->front()); }))
      return std::nullopt;
    if (none_of(divergent, [&](llvm::Region* other) { return other != region && other->contains(region); }))
      detours.push_back(
          {region->getEntry(), region->getExit(), {region->block_begin(), region->block_end()}});
  }
  return detours;
}

/// A new block on the edges to `block` from within `detour`, or on those from outside it.
BasicBlock* funnel(BasicBlock* block, const Detour& detour, bool from_within) {
  SmallSetVector<BasicBlock*, 4> sources;
  for (BasicBlock* source : predecessors(block))
    if (detour.blocks.contains(source) == from_within) sources.insert(source);
  return SplitBlockPredecessors(block, sources.getArrayRef(), ".members");
}

/// Gives each detour a first block with one predecessor, and a last one with one successor.
void seal(std::vector<Detour>& detours) {
  for (Detour& detour : detours) {
    detour.last = funnel(detour.last, detour, /*from_within=*/true);
    detour.blocks.insert(detour.last);
  }
  for (Detour& detour : detours) {
    BasicBlock* before = funnel(detour.first, detour, /*from_within=*/false);
    detour.first = SplitBlock(before, before->getTerminator());
    detour.blocks.insert(detour.first);
  }
}

/// The function as it stands is the first member's code. The others' follows it, piece by piece.
class Repeater {
public:
  Repeater(Function& item, unsigned members) : item_(item), others_(members - 1) {
    Argument* member = parameter(item, Param::position);
    for (auto [index, copies] : enumerate(others_))
      copies[member] = ConstantInt::get(member->getType(), index + 1);
  }

  void repeat(ArrayRef<Instruction*> code, BasicBlock& block) {
    for (ValueToValueMapTy& copies : others_) {
      for (Instruction* instruction : code) {
        Instruction* copy = instruction->clone();
        copy->insertBefore(isa<PHINode>(copy) ? block.getFirstNonPHIIt()
                                              : block.getTerminator()->getIterator());
        copies[instruction] = copy;
        made_.emplace_back(copy, &copies);
      }
    }
  }

  void repeat(const Detour& detour) {
    SmallVector<std::pair<BasicBlock*, BasicBlock*>> ends{{detour.first, detour.last}};
    for (ValueToValueMapTy& copies : others_) {
      for (BasicBlock* block : detour.blocks) {
        BasicBlock* copy = CloneBasicBlock(block, copies, "", &item_);
        copies[block] = copy;
        for (Instruction& instruction : *copy) made_.emplace_back(&instruction, &copies);
      }
      ends.emplace_back(cast<BasicBlock>(copies[detour.first]), cast<BasicBlock>(copies[detour.last]));
    }
    chains_.push_back(std::move(ends));
  }

  void finish() {
    for (const auto& [instruction, copies] : made_)
      RemapInstruction(instruction, *copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    for (const auto& ends : chains_) {
      BasicBlock* after = ends.front().second->getSingleSuccessor();
      for (const auto& [earlier, later] : zip(ends, drop_begin(ends))) {
        earlier.second->getTerminator()->setSuccessor(0, later.first);
        after->replacePhiUsesWith(earlier.second, ends.back().second);
      }
    }
    Argument* member = parameter(item_, Param::position);
    member->replaceAllUsesWith(Constant::getNullValue(member->getType()));
  }

private:
  Function& item_;
  std::deque<ValueToValueMapTy> others_;
  std::vector<std::pair<Instruction*, ValueToValueMapTy*>> made_;
  /// For each detour, each member's first and last block.
  std::vector<SmallVector<std::pair<BasicBlock*, BasicBlock*>>> chains_;
};

/// A barrier also keeps accesses on their side of the atomics by which groups tell each other of them.
void remove_barriers(Function& item) {
  const bool signals =
      any_of(instructions(item), [](const Instruction& i) { return i.isAtomic() || i.isVolatile(); });
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    // Types and `restrict` promise nothing about what other members do between barriers.
    instruction.setAAMetadata(AAMDNodes());
    if (!is_barrier(instruction)) continue;
    if (signals)
      IRBuilder<>(&instruction).CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
    instruction.eraseFromParent();
  }
}

}  // namespace

bool join_groups(WorkItem& stage, const LaunchContext& context) {
  Function& item = *stage.function;
  const unsigned members = volume(context.joined.value());
  // Tests of the ids against the launch's size would seem to part the members.
  context.optimiser.run(item,
                        "lower-expect,early-cse,combine,correlated-propagation,simplifycfg,mergereturn");
  if (is_huge(item)) return false;
  canonicalise_control_flow(item, context.optimiser, /*keeps_switches=*/true);
  isolate_barriers_and_forks(item);

  Axis axis{.span = static_cast<unsigned>(PowerOf2Ceil(members)),
            .varying = {parameter(item, Param::position)}};
  const Shapes shapes(item, axis, /*small_memory=*/false);
  const auto waits = [&](const Instruction& i) { return may_wait_on_others(i, shapes.control().loops()); };
  if (any_of(instructions(item), waits)) return false;
  if (members > 1) {
    auto detours = find_detours(item, shapes);
    if (!detours) return false;
    DenseSet<const Instruction*> common;
    for (const Instruction& instruction : instructions(item)) {
      if (is_barrier(instruction) || shapes.is_uniform(&instruction)) common.insert(&instruction);
    }
    seal(*detours);

    Repeater repeater(item, members);
    DenseSet<const BasicBlock*> parted;
    for (const Detour& detour : *detours) parted.insert_range(detour.blocks);
    for (BasicBlock& block : item) {
      if (parted.contains(&block)) continue;
      SmallVector<Instruction*> own;
      for (Instruction& instruction : drop_end(block))
        if (!common.contains(&instruction)) own.push_back(&instruction);
      repeater.repeat(own, block);
    }
    for (const Detour& detour : *detours) repeater.repeat(detour);
    repeater.finish();
  }
  if (!privatise_local_memory(item, context)) return false;
  remove_barriers(item);
  context.optimiser.run(item, "simplifycfg,instsimplify");
  stage.needs_local_size = true;
  return true;
}

}  // namespace kl::cpu
