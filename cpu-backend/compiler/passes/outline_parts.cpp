#include "cpu-backend/compiler/passes/outline_parts.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "cpu-backend/compiler/analysis/code_size.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/ir/access_hints.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Of a call, in instructions beside its operands: it saves registers, and loads constants afresh.
constexpr double call_cost = 30;
/// The share of the function's time that calls of one part may take.
constexpr double most_overhead = 0.025;
/// Of the parts that are nearest the wanted size, so many are looked at.
constexpr unsigned max_tries = 24;

/// Gives `part` its own arrays for loops over lanes. Through a pointer, such a loop has been seen to take
/// over twice as long.
void adopt_spills(Function& part) {
  auto& call = cast<CallInst>(*part.user_back());
  for (auto [operand, parameter] : zip(call.args(), part.args())) {
    auto* array = dyn_cast<AllocaInst>(operand);
    if (!array || !spill_hint.is_on(*array) || !array->hasOneUse()) continue;
    operand = PoisonValue::get(array->getType());
    parameter.replaceAllUsesWith(array);
    array->moveBefore(part.front().begin());
    array->setDebugLoc({});
  }
}

class Outliner {
public:
  Outliner(Function& function, const TargetTraits& target)
      : function_(function), target_(target), analyses_(function), probabilities_(function, loops_) {
    for (const Loop* loop : loops_.getLoopsInPreorder()) note_trip_count(*loop);
    frequencies_.calculate(function, probabilities_, loops_);
    for (const BasicBlock& block : function) total_time_ += code_size(block, target) * frequency(block);
  }

  /// Moves about `wanted` instructions out. False if no part of a useful size will do.
  bool outline(unsigned wanted) {
    SmallVector<std::pair<unsigned, const DomTreeNode*>> candidates;
    for (const auto& [node, size] : part_sizes()) {
      const unsigned miss = std::max(size, wanted) - std::min(size, wanted);
      if (5 * miss <= 3 * wanted) candidates.emplace_back(miss, node);
    }
    stable_sort(candidates, less_first());
    return any_of(ArrayRef(candidates).take_front(max_tries),
                  [&](const auto& candidate) { return try_part(*candidate.second); });
  }

private:
  /// LLVM takes every loop to run 32 times, and those over lanes and vectors are mostly far shorter.
  void note_trip_count(const Loop& loop) {
    constexpr unsigned usual_trips = 8;
    const BasicBlock* latch = loop.getLoopLatch();
    if (!latch || !loop.isLoopExiting(latch) || succ_size(latch) != 2) return;
    const unsigned known = analyses_.evolution.getSmallConstantTripCount(&loop);
    const BranchProbability leaves(1, known != 0 ? std::max(2U, known) : usual_trips);
    SmallVector<BranchProbability, 2> ways;
    for (const BasicBlock* next : successors(latch))
      ways.push_back(loop.contains(next) ? leaves.getCompl() : leaves);
    probabilities_.setEdgeProbability(latch, ways);
  }

  double frequency(const BasicBlock& block) const {
    return static_cast<double>(frequencies_.getBlockFreq(&block).getFrequency());
  }

  /// How often `block` is entered, other than round its own loop.
  double arrivals(const BasicBlock& block) const {
    BlockFrequency sum;
    for (const BasicBlock* source : predecessors(&block))
      if (!dominators_.dominates(&block, source))
        sum += frequencies_.getBlockFreq(source) * probabilities_.getEdgeProbability(source, &block);
    return static_cast<double>(sum.getFrequency());
  }

  static bool is_within(const DomTreeNode& node, const Loop* loop) {
    return !loop || loop->contains(node.getBlock());
  }

  /// A *part* is a block, with all that it dominates within the same iteration of the loop round it. A
  /// header takes its own loop along.
  MapVector<const DomTreeNode*, unsigned> part_sizes() const {
    MapVector<const DomTreeNode*, unsigned> sizes;
    // By the depth of the innermost loop that a block shares with the node.
    DenseMap<const DomTreeNode*, SmallVector<unsigned>> below;
    for (const DomTreeNode* node : post_order(dominators_.getRootNode())) {
      const Loop* loop = loops_.getLoopFor(node->getBlock());
      const unsigned depth = loops_.getLoopDepth(node->getBlock());
      SmallVector<unsigned> own(depth + 1);
      own.back() = code_size(*node->getBlock(), target_);
      for (const DomTreeNode* child : *node) {
        const Loop* shared = loop;
        while (!is_within(*child, shared)) shared = shared->getParentLoop();
        const std::size_t shared_depth = shared ? shared->getLoopDepth() : 0;
        for (const auto [level, size] : enumerate(below[child])) own[std::min(level, shared_depth)] += size;
      }
      const bool starts_loop = loops_.isLoopHeader(node->getBlock());
      if (node->getIDom()) sizes[node] = own[depth] + (starts_loop ? own[depth - 1] : 0);
      below[node] = std::move(own);
    }
    return sizes;
  }

  bool try_part(const DomTreeNode& start) {
    const Loop* loop = loops_.getLoopFor(start.getBlock());
    if (loops_.isLoopHeader(start.getBlock())) loop = loop->getParentLoop();
    SmallVector<BasicBlock*> blocks;
    for (const DomTreeNode* node : depth_first(&start))
      if (is_within(*node, loop) && !isa<ReturnInst>(node->getBlock()->getTerminator()))
        blocks.push_back(node->getBlock());
    if (blocks.empty()) return false;
    CodeExtractor extractor(blocks);
    if (!extractor.isEligible()) return false;
    SetVector<Value*> inputs;
    SetVector<Value*> outputs;
    extractor.findInputsOutputs(inputs, outputs, {});
    double cost = call_cost;
    for (const Value* value : concat<Value* const>(inputs, outputs))
      cost += 2 * registers_for(*value->getType(), target_);
    if (cost * arrivals(*start.getBlock()) > most_overhead * total_time_) return false;
    Function* part = extractor.extractCodeRegion(CodeExtractorAnalysisCache(function_));
    if (part) adopt_spills(*part);
    return part != nullptr;
  }

  Function& function_;
  const TargetTraits& target_;
  LoopAnalyses analyses_;
  const DominatorTree& dominators_ = analyses_.dominators;
  const LoopInfo& loops_ = analyses_.loops;
  BranchProbabilityInfo probabilities_;
  BlockFrequencyInfo frequencies_;
  double total_time_ = 0;
};

/// Lets a part start within a long block. The code generator joins the other pieces again.
void cut_long_blocks(Function& function, unsigned longest, const TargetTraits& target) {
  for (BasicBlock& block : function) {
    const unsigned pieces = code_size(block, target) / longest;
    if (pieces < 2 || block.isEntryBlock()) continue;
    const auto first = block.getFirstNonPHIIt();
    block.splitBasicBlock(std::next(first, std::distance(first, block.end()) / pieces));
  }
}

}  // namespace

void outline_parts(Entry& stage, const LaunchContext& context) {
  const TargetTraits& target = context.target.traits();
  const unsigned shares = code_shares(*stage.module, target);
  for (unsigned cuts = 1; cuts < shares; ++cuts) {
    unsigned total = 0;
    unsigned most = 0;
    Function* largest = nullptr;
    for (Function& function : *stage.module) {
      const unsigned size = code_size(function, target);
      total += size;
      if (std::exchange(most, std::max(most, size)) < size) largest = &function;
    }
    // Functions that are nearly even are left as they are.
    const unsigned share = total / shares;
    if (4 * most <= 5 * share) return;
    cut_long_blocks(*largest, share / 4, target);
    if (!Outliner(*largest, target).outline(std::min(share, most / 2))) return;
  }
}

}  // namespace kl::cpu
