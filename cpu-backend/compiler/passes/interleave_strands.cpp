#include "cpu-backend/compiler/passes/interleave_strands.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

using Variables = SmallVector<AllocaInst*, 16>;
using Blocks = SmallSetVector<BasicBlock*, 16>;

/// Moves what is the same for all work-items to `start`, so that the strands share one copy of it.
void hoist_shared_values(Function& region, BasicBlock& start) {
  SmallPtrSet<const Value*, 4> own{parameter(region, Param::private_slot)};
  for (unsigned d = 0; d < 3; ++d) own.insert(parameter(region, Param::position, d));
  const auto is_shared = [&](const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    return instruction ? instruction->getParent() == &start : !own.contains(value);
  };
  for (BasicBlock* block : ReversePostOrderTraversal(&region)) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      if (instruction.mayReadFromMemory() || !isSafeToSpeculativelyExecute(&instruction) ||
          !all_of(instruction.operands(), is_shared))
        continue;
      instruction.dropUBImplyingAttrsAndMetadata();
      instruction.moveBefore(start.getTerminator()->getIterator());
    }
  }
}

/// Copies the comparisons behind `use` to just before its user: flags do not last through another's turn.
void repeat_comparisons(Use& use) {
  auto* condition = dyn_cast<Instruction>(use.get());
  if (!condition || !condition->getType()->isIntegerTy(1) ||
      !isa<CmpInst, BinaryOperator, SelectInst>(condition))
    return;
  Instruction* copy = condition->clone();
  copy->insertBefore(cast<Instruction>(use.getUser())->getIterator());
  use = copy;
  for (Use& operand : copy->operands()) repeat_comparisons(operand);
  RecursivelyDeleteTriviallyDeadInstructions(condition);
}

/// Whether some way from the start of `block` reads `variable` before it writes it.
bool is_live_at(const AllocaInst& variable, const BasicBlock* block) {
  DenseMap<const BasicBlock*, const Instruction*> first_access;
  for (const User* user : variable.users()) {
    const auto* access = cast<Instruction>(user);
    const Instruction*& first = first_access[access->getParent()];
    if (!first || access->comesBefore(first)) first = access;
  }
  SmallSetVector<const BasicBlock*, 32> reached;
  reached.insert(block);
  for (unsigned next = 0; next < reached.size(); ++next) {
    const Instruction* first = first_access.lookup(reached[next]);
    if (isa_and_present<LoadInst>(first)) return true;
    if (!first) reached.insert_range(successors(reached[next]));
  }
  return false;
}

/// The region's code stays as it is, for the one work-item that runs outside the loop. The others are
/// *parked*. Once enough are, all enter the *ring*: a loop with one copy of the body for each.
///
/// Values become variables while this is built, so that a work-item's state is simply copied.
class Interleaver {
public:
  Interleaver(Function& region, unsigned count, Instruction& cut, const TileRule& tiling)
      : region_(region), count_(count), axes_(tiling.axes), b_(region.getContext()) {
    start_ = BasicBlock::Create(region.getContext(), "tile", &region, &region.front());
    BranchInst::Create(start_->getNextNode(), start_);
    hoist_shared_values(region, *start_);
    arrival_ = cut.getParent();
    resumption_ = arrival_->splitBasicBlock(&cut, "turn");
    if (auto* branch = dyn_cast<BranchInst>(&cut); branch && branch->isConditional())
      repeat_comparisons(branch->getOperandUse(0));
  }

  void build(Optimiser& optimiser) {
    const Blocks ends = define_own_parameters();
    optimiser.run(region_, "reg2mem");
    find_loop();
    find_state();
    fetch_work_items(ends);
    join_others();
    optimiser.run(region_, "mem2reg");
  }

private:
  BasicBlock* block(const Twine& name) { return BasicBlock::Create(b_.getContext(), name, &region_); }
  AllocaInst* variable(Type* type) { return IRBuilder<>(&start_->front()).CreateAlloca(type); }
  Value* load(AllocaInst* variable) { return b_.CreateLoad(variable->getAllocatedType(), variable); }
  Value* extent(unsigned level) const { return parameter(region_, Param::extent, axes_[level]); }

  AllocaInst* counter() {
    AllocaInst* result = variable(b_.getInt32Ty());
    IRBuilder<>(start_->getTerminator()).CreateStore(b_.getInt32(0), result);
    return result;
  }

  void copy(const Variables& from, const Variables& to) {
    for (const auto [source, target] : zip(from, to)) b_.CreateStore(load(source), target);
  }

  /// Gives the blocks in which a work-item ends.
  Blocks define_own_parameters() {
    item_ = start_->splitBasicBlock(start_->getTerminator(), "item");
    b_.SetInsertPoint(item_->getTerminator());
    for (unsigned level = 0; level < 3; ++level) {
      next_position_[level] = counter();
      parameter(region_, Param::position, axes_[level])->replaceAllUsesWith(load(next_position_[level]));
    }
    Value* carry = b_.getInt32(1);
    for (unsigned level = 0; level < 3; ++level) {
      Value* next = b_.CreateAdd(load(next_position_[level]), carry);
      Value* wraps = level < 2 ? b_.CreateICmpEQ(next, extent(level)) : b_.getFalse();
      b_.CreateStore(b_.CreateSelect(wraps, b_.getInt32(0), next), next_position_[level]);
      carry = b_.CreateZExt(wraps, b_.getInt32Ty());
    }
    slot_ = counter();
    parked_count_ = counter();
    parameter(region_, Param::private_slot)->replaceAllUsesWith(load(slot_));
    Blocks ends;
    for (BasicBlock& block : region_)
      if (isa<ReturnInst>(block.getTerminator())) ends.insert(&block);
    return ends;
  }

  void find_loop() {
    const DominatorTree dominators(region_);
    const LoopInfo loops(dominators);
    loop_.insert_range(loops.getLoopFor(resumption_)->blocks());
  }

  void find_state() {
    for (Instruction& instruction : *start_) {
      auto* candidate = dyn_cast<AllocaInst>(&instruction);
      if (!candidate || is_contained(next_position_, candidate)) continue;
      const auto differs = [&](const User* user) {
        return isa<StoreInst>(user) && cast<StoreInst>(user)->getParent() != start_;
      };
      const auto is_in_loop = [&](User* user) {
        return loop_.contains(cast<Instruction>(user)->getParent());
      };
      if (none_of(candidate->users(), differs) || !is_live_at(*candidate, resumption_)) continue;
      (any_of(candidate->users(), is_in_loop) ? inner_ : outer_).push_back(candidate);
    }
    inner_.push_back(slot_);
    for (unsigned strand = 0; strand < count_; ++strand)
      strands_.push_back(
          map_to_vector<16>(inner_, [&](AllocaInst* v) { return variable(v->getAllocatedType()); }));
    for (const AllocaInst* value : outer_)
      shelves_.push_back(variable(ArrayType::get(value->getAllocatedType(), count_)));
  }

  /// What the loop does not use waits in memory, by slot, and so is never moved between strands.
  Value* shelf(unsigned index) {
    return b_.CreateInBoundsGEP(outer_[index]->getAllocatedType(), shelves_[index],
                                b_.CreateZExt(load(slot_), b_.getInt64Ty()));
  }

  void shelve() {
    for (const auto [index, value] : enumerate(outer_)) b_.CreateStore(load(value), shelf(index));
  }

  void unshelve() {
    for (const auto [index, value] : enumerate(outer_))
      b_.CreateStore(b_.CreateLoad(value->getAllocatedType(), shelf(index)), value);
  }

  Value* has_items_left() { return b_.CreateICmpSLT(load(next_position_[2]), extent(2)); }

  /// A work-item that ends hands its slot to the next. When there is none, the parked ones finish alone.
  void fetch_work_items(const Blocks& ends) {
    BasicBlock* ended = block("item.done");
    BasicBlock* drain = block("drain");
    BasicBlock* unpark = block("unpark");
    BasicBlock* done = block("tile.done");
    for (BasicBlock* end : ends) ReplaceInstWithInst(end->getTerminator(), BranchInst::Create(ended));
    b_.SetInsertPoint(ended);
    b_.CreateCondBr(has_items_left(), item_, drain, usually());
    b_.SetInsertPoint(drain);
    b_.CreateCondBr(b_.CreateIsNull(load(parked_count_)), done, unpark);
    b_.SetInsertPoint(unpark);
    copy(strands_.front(), inner_);
    for (unsigned strand = 1; strand + 1 < count_; ++strand) copy(strands_[strand], strands_[strand - 1]);
    unshelve();
    b_.CreateStore(b_.CreateSub(load(parked_count_), b_.getInt32(1)), parked_count_);
    b_.CreateBr(resumption_);
    b_.SetInsertPoint(done);
    b_.CreateRetVoid();
  }

  MDNode* usually() { return MDBuilder(b_.getContext()).createBranchWeights(usual_ratio, 1); }

  /// At the cut, a work-item completes the ring, or waits for more, or goes on alone if no more will come.
  void join_others() {
    BasicBlock* enter = block("enter");
    BasicBlock* too_few = block("too.few");
    BasicBlock* park = block("park");
    BasicBlock* ring = build_ring();
    arrival_->getTerminator()->eraseFromParent();
    b_.SetInsertPoint(arrival_);
    b_.CreateCondBr(b_.CreateICmpEQ(load(parked_count_), b_.getInt32(count_ - 1)), enter, too_few, usually());
    b_.SetInsertPoint(enter);
    shelve();
    copy(inner_, strands_.back());
    b_.CreateBr(ring);
    b_.SetInsertPoint(too_few);
    b_.CreateCondBr(has_items_left(), park, resumption_);
    b_.SetInsertPoint(park);
    shelve();
    for (unsigned strand = count_ - 2; strand > 0; --strand) copy(strands_[strand - 1], strands_[strand]);
    copy(inner_, strands_.front());
    Value* parked = b_.CreateAdd(load(parked_count_), b_.getInt32(1));
    b_.CreateStore(parked, parked_count_);
    b_.CreateStore(parked, slot_);
    b_.CreateBr(item_);
  }

  BasicBlock* build_ring() {
    SmallVector<BasicBlock*> turns;
    for (unsigned strand = 0; strand < count_; ++strand) turns.push_back(block("strand"));
    for (unsigned strand = 0; strand < count_; ++strand) {
      ValueToValueMapTy copies;
      SmallVector<BasicBlock*> body;
      for (BasicBlock* original : loop_) {
        body.push_back(CloneBasicBlock(original, copies, "", &region_));
        copies[original] = body.back();
      }
      remapInstructionsInBlocks(body, copies);
      for (BasicBlock* part : body) leave_ring(*part->getTerminator(), body, strand);
      b_.SetInsertPoint(turns[strand]);
      copy(strands_[strand], inner_);
      b_.CreateBr(cast<BasicBlock>(copies[resumption_]));
      auto* last = cast<BasicBlock>(copies[arrival_]);
      last->getTerminator()->eraseFromParent();
      b_.SetInsertPoint(last);
      copy(inner_, strands_[strand]);
      b_.CreateBr(turns[(strand + 1) % count_]);
    }
    return turns.front();
  }

  /// The last strand takes the place of one that leaves, so that the ring has a single entry.
  void leave_ring(Instruction& branch, ArrayRef<BasicBlock*> body, unsigned strand) {
    branch.setMetadata(LLVMContext::MD_loop, nullptr);
    for (Instruction& instruction : *branch.getParent())
      if (isa<SelectInst>(instruction))
        instruction.setMetadata(LLVMContext::MD_unpredictable, MDNode::get(b_.getContext(), {}));
    for (unsigned way = 0; way < branch.getNumSuccessors(); ++way) {
      BasicBlock* target = branch.getSuccessor(way);
      if (is_contained(body, target)) continue;
      b_.SetInsertPoint(block("leave"));
      branch.setSuccessor(way, b_.GetInsertBlock());
      if (strand + 1 < count_) copy(strands_.back(), strands_[strand]);
      unshelve();
      b_.CreateBr(target);
    }
  }

  static constexpr unsigned usual_ratio = 64;

  Function& region_;
  const unsigned count_;
  const std::array<unsigned, 3> axes_;
  IRBuilder<> b_;
  BasicBlock* start_ = nullptr;       ///< runs once for the tile
  BasicBlock* item_ = nullptr;        ///< starts a work-item
  BasicBlock* arrival_ = nullptr;     ///< ends at the cut
  BasicBlock* resumption_ = nullptr;  ///< starts there
  Blocks loop_;
  std::array<AllocaInst*, 3> next_position_{};  ///< along the tile's axes
  AllocaInst* slot_ = nullptr;
  AllocaInst* parked_count_ = nullptr;
  // A work-item's state at the cut.
  Variables inner_;  ///< that the loop uses
  Variables outer_;
  Variables shelves_;                  ///< an array for each of `outer_`
  SmallVector<Variables, 4> strands_;  ///< copies of `inner_`; the parked work-items have the first
};

}  // namespace

void interleave_strands(const Region& region, Instruction& cut, const TileRule& tiling,
                        Optimiser& optimiser) {
  Interleaver(*region.function, region.strands, cut, tiling).build(optimiser);
}

}  // namespace kl::cpu
