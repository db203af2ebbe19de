#include "cpu-backend/compiler/passes/split_regions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/ir/run_time_check.h"
#include "cpu-backend/compiler/passes/canonical_flow.h"
#include "cpu-backend/compiler/passes/carried_values.h"
#include "cpu-backend/compiler/passes/settle_flags.h"

using namespace llvm;

namespace kl::cpu {
namespace {

TileShapes analyse_tile(TiledItem& stage, const LaunchContext& context) {
  TileShapes shapes;
  for (unsigned d = 0; d < 3; ++d) {
    if (!context.options.optimise || stage.tiling.capacity[d] == 1) continue;
    shapes[d] = std::make_unique<Shapes>(*stage.function, tile_axis(stage.tiling, *stage.function, d),
                                         context.facts.small_memory);
  }
  return shapes;
}

class Splitter {
public:
  Splitter(TiledItem& stage, const LaunchContext& context)
      : stage_(stage), context_(context), item_(*stage.function), b_(context.llvm_context) {}

  Regions split() && {
    // The entry block becomes the prologue that every region starts with.
    starts_.push_back(item_.front().splitBasicBlock(item_.front().begin(), "start"));
    find_stops();
    regions_.resize(starts_.size());
    if (starts_.size() > 1) {
      if (context_.options.optimise) settle_poison_flags(item_, context_.facts.small_memory);
      const TileShapes shapes = analyse_tile(stage_, context_);
      find_partial_entries(shapes);
      shared_ = save_carried_values(stage_, context_, shapes, ArrayRef(starts_).drop_front(), frame_bytes_);
      if (context_.options.check) last_stop_ = reserve_item_slot(stage_, b_.getInt32Ty());
    }
    for (unsigned index = 0; index < regions_.size(); ++index) extract(index);
    stage_.alias_classes.add(bookkeeping_);
    return {.module = std::move(stage_.module),
            .list = std::move(regions_),
            .source = item_.getSubprogram(),
            .tiling = stage_.tiling,
            .needs_local_size = stage_.needs_local_size,
            .runs_singly = stage_.runs_singly,
            .has_own_vectors = stage_.has_own_vectors,
            .memory = std::move(stage_.memory),
            .frame_bytes = frame_bytes_,
            .doubts = stage_.doubts};
  }

private:
  /// Yields come first and in program order, which is the order in which waiting work-items are served.
  void find_stops() {
    SmallVector<Instruction*> stops;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&item_))
      for (Instruction& instruction : *block)
        if (is_barrier(instruction) || is_yield(instruction)) stops.push_back(&instruction);
    std::ranges::stable_partition(stops, [](const Instruction* stop) { return is_yield(*stop); });
    for (Instruction* stop : stops) {
      starts_.push_back(stop->getParent()->splitBasicBlock(stop, "resume"));
      stop->eraseFromParent();
    }
  }

  void find_partial_entries(const TileShapes& shapes) {
    for (unsigned index = 1; index < regions_.size(); ++index) {
      Region& region = regions_[index];
      region.entered_by_all = context_.options.optimise && all_of(shapes, [&](const auto& along) {
                                return !along || along->control().is_convergent(starts_[index]);
                              });
      if (region.entered_by_all) continue;
      region.flag_offset = std::exchange(frame_bytes_, frame_bytes_ + frame_word);
      if (!waiting_at_) waiting_at_ = reserve_item_slot(stage_, b_.getInt32Ty());
    }
  }

  void extract(unsigned index) {
    Region& region = regions_[index];
    region.function = Function::Create(item_.getFunctionType(), GlobalValue::ExternalLinkage,
                                       "kl.region." + Twine(index), item_.getParent());
    Function& function = *region.function;
    function.setAttributes(item_.getAttributes());
    ValueToValueMapTy map;
    for (auto [from, to] : zip(item_.args(), function.args())) {
      map[&from] = &to;
      to.setName(from.getName());
    }
    BasicBlock* prologue = CloneBasicBlock(&item_.front(), map, "", &function);
    prologue->getTerminator()->eraseFromParent();
    SetVector<BasicBlock*> blocks;
    blocks.insert(starts_[index]);
    for (unsigned i = 0; i < blocks.size(); ++i) {
      map[blocks[i]] = CloneBasicBlock(blocks[i], map, "", &function);
      if (!next_region(blocks[i])) blocks.insert_range(successors(blocks[i]));
    }

    for (BasicBlock* block : blocks) {
      auto* copy = cast<BasicBlock>(map[block]);
      for (PHINode& phi : copy->phis())
        phi.removeIncomingValueIf([&](unsigned i) { return !blocks.contains(phi.getIncomingBlock(i)); },
                                  false);
      if (const unsigned next = next_region(block);
          next || isa<ReturnInst, UnreachableInst>(block->getTerminator())) {
        copy->getTerminator()->eraseFromParent();
        b_.SetInsertPoint(copy);
        leave(index, next);
      }
    }
    b_.SetInsertPoint(prologue);
    enter(index, cast<BasicBlock>(map[starts_[index]]));
    for (Instruction& instruction : instructions(function))
      RemapInstruction(&instruction, map, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);

    for (const SharedValue& value : shared_) {
      if (value.resumes.contains(starts_[index]))
        region.copies.push_back(value.copy);
      else
        cast<Instruction>(map[value.restore])->eraseFromParent();
    }
  }

  /// The region that starts after `block`, or 0.
  unsigned next_region(const BasicBlock* block) const {
    const auto* found = std::find(starts_.begin() + 1, starts_.end(), block->getSingleSuccessor());
    return found == starts_.end() ? 0 : found - starts_.begin();
  }

  void enter(unsigned index, BasicBlock* start) {
    if (regions_[index].entered_by_all) {
      if (last_stop_ && index > 0)
        emit_check(b_, b_.CreateICmpNE(b_.CreateLoad(b_.getInt32Ty(), last_stop_), b_.getInt32(index)),
                   "all work-items of the tile come to this barrier or yield together");
      b_.CreateBr(start);
      return;
    }
    auto* skip = BasicBlock::Create(b_.getContext(), "skip", start->getParent());
    bookkeeping_.push_back(b_.CreateLoad(b_.getInt32Ty(), waiting_at_));
    b_.CreateCondBr(b_.CreateICmpEQ(bookkeeping_.back(), b_.getInt32(index)), start, skip);
    b_.SetInsertPoint(skip);
    b_.CreateRetVoid();
  }

  /// Between regions, `waiting_at_` holds 0 for every work-item that is not waiting at a partial entry.
  void leave(unsigned index, unsigned next) {
    const bool partial = !regions_[next].entered_by_all;
    if (next) {
      const std::uint64_t offset = partial ? regions_[next].flag_offset : next_region_offset;
      bookkeeping_.push_back(b_.CreateStore(
          b_.getInt32(next),
          b_.CreateConstInBoundsGEP1_64(b_.getInt8Ty(), parameter(item_, Param::frame), offset)));
      if (!is_contained(regions_[index].successors, next)) regions_[index].successors.push_back(next);
    }
    if (last_stop_) b_.CreateStore(b_.getInt32(next), last_stop_);
    const bool was_partial = index == 0 || !regions_[index].entered_by_all;
    if (waiting_at_ && (partial || was_partial) && (index == 0 || next != index))
      bookkeeping_.push_back(b_.CreateStore(b_.getInt32(partial ? next : 0), waiting_at_));
    b_.CreateRetVoid();
  }

  TiledItem& stage_;
  const LaunchContext& context_;
  Function& item_;
  std::vector<Region> regions_;
  std::uint64_t frame_bytes_ = next_region_offset + frame_word;
  IRBuilder<> b_;
  SmallVector<BasicBlock*> starts_;  ///< of each region
  std::vector<SharedValue> shared_;
  Value* waiting_at_ = nullptr;  ///< where a work-item notes the partial entry that it waits at
  Value* last_stop_ = nullptr;   ///< where it notes every stop, under `-kl-check`
  SmallVector<Instruction*> bookkeeping_;
};

}  // namespace

Regions split_regions(TiledItem stage, const LaunchContext& context) {
  Function& item = *stage.function;
  removeUnreachableBlocks(item);
  if (context.options.optimise) canonicalise_control_flow(item, context.optimiser, stage.runs_singly);
  Regions regions = Splitter(stage, context).split();
  item.eraseFromParent();
  const bool tidy = context.options.optimise && regions.list.size() > 1;
  for (const Region& region : regions.list)
    context.optimiser.run(
        *region.function,
        tidy ? "mem2reg,early-cse<memssa>,combine,simplifycfg,loop-mssa(licm)" : "mem2reg,dce");
  return regions;
}

}  // namespace kl::cpu
