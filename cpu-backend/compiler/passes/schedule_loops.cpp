#include "cpu-backend/compiler/passes/schedule_loops.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <thread>

#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/ir/access_hints.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// A row shorter than this is a single cache line or two, however the work-items take turns.
constexpr std::uint64_t min_row = 64;
/// Each iteration of a turn is one stream for the prefetchers, and pays for saving the loop's values.
constexpr unsigned streaming_turn = 8;
/// Rows that share their loads find them in the cache, so longer turns are better.
constexpr unsigned sharing_turn = 32;

/// Wraps `loop` in another that yields after every `turn` iterations.
void strip_mine(Loop& loop, unsigned turn) {
  BasicBlock* header = loop.getHeader();
  BasicBlock* preheader = loop.getLoopPreheader();
  BasicBlock* latch = loop.getLoopLatch();
  Function& function = *header->getParent();
  auto* outer = BasicBlock::Create(function.getContext(), "turn", &function, header);
  auto* next = BasicBlock::Create(function.getContext(), "turn.next", &function, latch->getNextNode());
  preheader->getTerminator()->replaceSuccessorWith(header, outer);
  latch->getTerminator()->replaceSuccessorWith(header, next);
  header->replacePhiUsesWith(latch, next);
  header->replacePhiUsesWith(preheader, outer);

  IRBuilder<> b(outer);
  for (PHINode& phi : header->phis()) {
    PHINode* resumed = b.CreatePHI(phi.getType(), 2, phi.getName());
    resumed->addIncoming(phi.getIncomingValueForBlock(outer), preheader);
    resumed->addIncoming(phi.getIncomingValueForBlock(next), next);
    phi.setIncomingValueForBlock(outer, resumed);
  }
  b.CreateCall(declare_stop(*function.getParent(), yield_name));
  b.CreateBr(header);

  b.SetInsertPoint(header, header->begin());
  PHINode* left = b.CreatePHI(b.getInt32Ty(), 2, "turn.left");
  b.SetInsertPoint(next);
  Value* fewer = b.CreateNUWSub(left, b.getInt32(1));
  b.CreateCondBr(b.CreateIsNull(fewer), outer, header);
  left->addIncoming(b.getInt32(turn), outer);
  left->addIncoming(fewer, next);
}

/// How many work-items of a row one thread is likely to run.
std::uint64_t row_of_thread(const TileRule& tiling, const Specialisation& facts) {
  const std::uint64_t row = tiling.capacity[tiling.axes[0]];
  const auto items = facts.work_items();
  return tiling.grouped || !items ? row
                                  : std::min(row, *items / std::max(1U, std::thread::hardware_concurrency()));
}

/// In a long walk down short rows, the same columns are fetched for a later turn.
void mark_column_loads(const Loop& loop, std::uint64_t row, ScalarEvolution& evolution) {
  constexpr std::uint64_t short_row_bytes = 1024;
  constexpr std::int64_t rows_ahead = 2 * streaming_turn;
  constexpr unsigned long_walk = 512;
  const bool is_long = evolution.getSmallConstantTripCount(&loop) >= long_walk;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& load : *block) {
      if (!isa<LoadInst>(load) ||
          getLoadStoreAddressSpace(&load) != static_cast<unsigned>(AddressSpace::global))
        continue;
      const std::int64_t step = address_growth(load, loop, evolution).value_or(0);
      const bool is_short = row * accessed_bytes(load) <= short_row_bytes && isInt<32>(step);
      prefetch_hint.put_on(load, is_long && is_short ? rows_ahead * step : 0);
    }
  }
}

bool waits_on_others(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& i) {
      return runs_for_each_item(i) && !(isa<AtomicRMWInst>(i) && i.use_empty());
    });
  });
}

void yield_in_grid_strides(const Shapes& lanes, LoopAnalyses& analyses, const LaunchContext& context) {
  for (const Loop* loop : analyses.loops) {
    if (waits_on_others(*loop) || !strides_over_grid(*loop, lanes, analyses.evolution)) continue;
    context.remarks.add(loop->getLoopLatch()->getTerminator()->getDebugLoc(), RemarkKind::schedule,
                        "work-items take turns at this loop's iterations, so that memory is read row by row");
    BasicBlock* header = loop->getHeader();
    IRBuilder<>(&*header->getFirstNonPHIIt()).CreateCall(declare_stop(*header->getModule(), yield_name));
  }
}

bool leads_to_work(const BasicBlock& start) {
  constexpr unsigned little = 4;
  SmallSetVector<const BasicBlock*, 8> blocks;
  blocks.insert(&start);
  unsigned accesses = 0;
  for (unsigned i = 0; i < blocks.size(); ++i) {
    const auto stop = find_if(*blocks[i], is_barrier);
    accesses += std::count_if(blocks[i]->begin(), stop, accessed_address);
    if (stop == blocks[i]->end()) blocks.insert_range(successors(blocks[i]));
  }
  return accesses > little;
}

}  // namespace

void separate_loop_tails(TiledItem& stage, const LaunchContext& context) {
  Function& item = *stage.function;
  const TileRule& tiling = stage.tiling;
  if (!has_barriers(item) || tiling.capacity[tiling.axes[2]] > 1) return;
  const Shapes tile(item, plane_axes(tiling, item), context.facts.small_memory);
  for (const Loop* loop : tile.control().loops().getLoopsInPreorder()) {
    BasicBlock* exit = loop->getUniqueExitBlock();
    if (exit && has_barriers(*loop) && tile.control().is_convergent(exit) && leads_to_work(*exit))
      IRBuilder<>(&*exit->getFirstNonPHIIt()).CreateCall(declare_stop(*stage.module, yield_name));
  }
}

void schedule_loops(TiledItem& stage, const LaunchContext& context) {
  Function& item = *stage.function;
  const TileRule& tiling = stage.tiling;
  // A yield would part the work-items of a sub-group that leave a loop from those that stay.
  if (tiling.sub_group != 0) return;
  // Private arrays would need a copy for each of the tile's work-items, rather than for each lane.
  if (tiling.capacity[tiling.axes[0]] < min_row || stage.memory.private_bytes != 0 ||
      any_of(instructions(item), IsaPred<AllocaInst>))
    return;

  const unsigned rows = PowerOf2Ceil(tiling.capacity[tiling.axes[1]]);
  const bool small_memory = context.facts.small_memory;
  const Shapes lanes(item, lane_axis(tiling, item, context.target.traits().lanes()), small_memory);
  const Shapes tile(item, plane_axes(tiling, item), small_memory);
  const bool flat = tiling.capacity[tiling.axes[2]] == 1;
  LoopAnalyses analyses(item);
  const unsigned turn = rows > 1 && rows_share_loads(tile) ? sharing_turn : streaming_turn;
  SmallVector<Loop*> chosen;
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    // Work-items that left an inner loop early could come round to it again while others still wait there.
    const bool in_step = loop->isOutermost() || (flat && tile.control().is_convergent(loop->getHeader()));
    const unsigned trips = analyses.evolution.getSmallConstantMaxTripCount(loop);
    if (loop->isInnermost() && in_step && (trips == 0 || trips > 2 * turn) && !waits_on_others(*loop) &&
        walks_columns(*loop, lanes, analyses.evolution))
      chosen.push_back(loop);
  }
  if (chosen.empty()) yield_in_grid_strides(lanes, analyses, context);
  if (turn == streaming_turn)
    for (const Loop* loop : chosen)
      mark_column_loads(*loop, row_of_thread(tiling, context.facts), analyses.evolution);
  for (Loop* loop : chosen) {
    context.remarks.add(loop->getLoopLatch()->getTerminator()->getDebugLoc(), RemarkKind::schedule,
                        "work-items take turns of " + Twine(turn) +
                            " iterations in this loop, so that memory is read row by row");
    strip_mine(*loop, turn);
  }
  if (!chosen.empty()) canonicalise_control_flow(item, context.optimiser, stage.runs_singly);
}

}  // namespace kl::cpu
