#include "cpu-backend/compiler/passes/read_by_words.h"

#include <llvm/Analysis/ScalarEvolutionPatternMatch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr std::uint64_t word_bytes = 4;

struct Walk {
  LoadInst* load = nullptr;
  BasicBlock* header = nullptr;
};

bool may_change_in(const Loop& loop, const LoadInst& load) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& other) {
      const auto* store = dyn_cast<StoreInst>(&other);
      if (!store || !store->isSimple()) return other.mayWriteToMemory();
      return store->getPointerAddressSpace() == load.getPointerAddressSpace() &&
             !AliasClasses::apart(other, load);
    });
  });
}

/// Whether `load` takes the next element in every iteration, and all lanes cross into the next word together.
bool walks_in_step(LoadInst& load, const Loop& loop, const Shapes& shapes, LoopAnalyses& analyses) {
  using namespace SCEVPatternMatch;
  const std::uint64_t bytes = accessed_bytes(load);
  const auto space = static_cast<AddressSpace>(load.getPointerAddressSpace());
  const Stride stride = shapes.stride(load.getPointerOperand());
  return load.isSimple() && load.getType()->isIntegerTy(8 * bytes) && bytes < word_bytes &&
         load.getAlign() >= bytes && (space == AddressSpace::global || space == AddressSpace::constant) &&
         !stride.is_varying() && !stride.is_uniform() && stride.step % word_bytes == 0 &&
         !is_dense(load, shapes) && analyses.dominators.dominates(load.getParent(), loop.getLoopLatch()) &&
         match(analyses.evolution.getSCEV(load.getPointerOperand()),
               m_scev_AffineAddRec(m_SCEV(), m_scev_SpecificInt(bytes), m_SpecificLoop(&loop))) &&
         !may_change_in(loop, load);
}

void keep_word(const Walk& walk) {
  LoadInst& load = *walk.load;
  BasicBlock* preheader = DominatorTree(*load.getFunction())[walk.header]->getIDom()->getBlock();
  IRBuilder<> b(&load);
  Value* skew = b.CreateAnd(b.CreatePtrToInt(load.getPointerOperand(), b.getInt64Ty()), word_bytes - 1);
  PHINode* is_first = PHINode::Create(b.getInt1Ty(), 2, "first", walk.header->begin());
  PHINode* last_word = PHINode::Create(b.getInt32Ty(), 2, "word", walk.header->begin());
  BasicBlock* before = load.getParent();
  Instruction* fetch = SplitBlockAndInsertIfThen(b.CreateOr(is_first, b.CreateIsNull(skew)), &load, false);
  b.SetInsertPoint(fetch);
  LoadInst* fetched = b.CreateAlignedLoad(
      b.getInt32Ty(), b.CreatePtrAdd(load.getPointerOperand(), b.CreateNeg(skew)), Align(word_bytes));
  fetched->setAAMetadata(load.getAAMetadata());
  fetched->setDebugLoc(load.getDebugLoc());
  b.SetInsertPoint(&load);
  PHINode* word = b.CreatePHI(b.getInt32Ty(), 2);
  word->addIncoming(last_word, before);
  word->addIncoming(fetched, fetched->getParent());
  for (BasicBlock* from : predecessors(walk.header)) {
    is_first->addIncoming(b.getInt1(from == preheader), from);
    last_word->addIncoming(from == preheader ? static_cast<Value*>(b.getInt32(0)) : word, from);
  }
  load.replaceAllUsesWith(
      b.CreateTrunc(b.CreateLShr(word, b.CreateShl(b.CreateTrunc(skew, b.getInt32Ty()), 3)), load.getType()));
  load.eraseFromParent();
}

std::vector<Walk> find_walks(TiledItem& stage, const LaunchContext& context) {
  Function& item = *stage.function;
  const Shapes shapes(item, lane_axis(stage.tiling, item, context.target.traits().lanes()),
                      context.facts.small_memory);
  LoopAnalyses analyses(item);
  std::vector<Walk> walks;
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!loop->isLoopSimplifyForm() || !shapes.control()[loop->getHeader()].divergent_loop) continue;
    for (BasicBlock* block : loop->blocks()) {
      for (Instruction& instruction : *block) {
        auto* load = dyn_cast<LoadInst>(&instruction);
        if (load && analyses.loops.getLoopFor(block) == loop && walks_in_step(*load, *loop, shapes, analyses))
          walks.push_back({load, loop->getHeader()});
      }
    }
  }
  return walks;
}

}  // namespace

void read_rows_by_words(TiledItem& stage, const LaunchContext& context) {
  if (stage.runs_singly || context.lacks_items(stage.tiling.grouped)) return;
  const std::vector<Walk> walks = find_walks(stage, context);
  for (const Walk& walk : walks) keep_word(walk);
  if (!walks.empty()) canonicalise_control_flow(*stage.function, context.optimiser);
}

}  // namespace kl::cpu
