#include "cpu-backend/compiler/passes/carried_values.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include <deque>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/ir/run_time_check.h"

using namespace llvm;

namespace kl::cpu {
namespace {

using Blocks = SmallPtrSet<const BasicBlock*, 4>;
using Dimensions = std::array<bool, 3>;

/// Computing a value again is cheaper than keeping it up to about this many operations, and keeps its shape.
constexpr unsigned max_recomputed = 24;

/// The blocks that start with `value` live.
Blocks live_blocks(const Instruction& value) {
  SmallVector<const BasicBlock*> work;
  for (const Use& use : value.uses()) {
    const auto* phi = dyn_cast<PHINode>(use.getUser());
    work.push_back(phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent());
  }
  Blocks live_in;

  while (!work.empty()) {
    const BasicBlock* block = work.pop_back_val();
    if (block == value.getParent() || !live_in.insert(block).second) continue;

    append_range(work, predecessors(block));
  }
  return live_in;
}

Blocks live_resumes(const Instruction& value, const Blocks& resumes) {
  return set_intersection(live_blocks(value), resumes);
}

bool is_live_after(const Instruction& value, const Instruction& place) {
  const BasicBlock* block = place.getParent();
  const Blocks live = live_blocks(value);
  if (value.getParent() == block ? !isa<PHINode>(value) && place.comesBefore(&value) : !live.contains(block))
    return false;
  return any_of(successors(block), [&](const BasicBlock* next) { return live.contains(next); }) ||
         any_of(value.uses(), [&](const Use& use) {
           const auto* user = cast<Instruction>(use.getUser());
           const auto* phi = dyn_cast<PHINode>(user);
           return phi ? phi->getIncomingBlock(use) == block
                      : user->getParent() == block && place.comesBefore(user);
         });
}

/// Pairs a loop's variable with its next value where the two are never needed at once. Kept in the same
/// array, neither has to be copied to the other.
DenseMap<Instruction*, Instruction*> find_partners(const MapVector<Instruction*, Blocks>& carried) {
  DenseMap<Instruction*, Instruction*> partners;
  for (Instruction* value : make_first_range(carried)) {
    if (!isa<PHINode>(value)) continue;
    for (Value* incoming : reverse(value->operands())) {
      auto* other = dyn_cast<Instruction>(incoming);
      if (other == value || !carried.contains(other) || partners.contains(value) ||
          partners.contains(other) || is_live_after(*value, *other) || is_live_after(*other, *value))
        continue;
      partners[value] = other;
      partners[other] = value;
    }
  }
  return partners;
}

/// An array with an element for each work-item, and all that use it.
struct ItemSlot {
  Value* address = nullptr;
  SmallVector<Instruction*> accesses;
};

/// Lists, operands first, what must move to the entry block for `value` to be computed there.
bool collect_recomputation(Value* value, SetVector<Instruction*>& steps, unsigned depth = 0) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent()->isEntryBlock() || steps.contains(instruction)) return true;
  if (depth > max_recomputed || isa<PHINode>(instruction) || instruction->mayReadOrWriteMemory() ||
      !isSafeToSpeculativelyExecute(instruction))
    return false;
  for (Value* operand : instruction->operands())
    if (!collect_recomputation(operand, steps, depth + 1)) return false;
  steps.insert(instruction);
  return steps.size() <= max_recomputed;
}

bool recompute(Instruction& value) {
  SetVector<Instruction*> steps;
  if (!collect_recomputation(&value, steps)) return false;
  for (Instruction* step : steps)
    step->moveBefore(value.getFunction()->front().getTerminator()->getIterator());
  return true;
}

/// An array with one element for each position along the `indexed` dimensions.
struct Table {
  Value* index = nullptr;
  std::uint64_t bytes = 0;
};

Table make_table(const TiledItem& stage, IRBuilder<>& b, Type* type, const Dimensions& indexed) {
  const TileRule& tiling = stage.tiling;
  Value* index = b.getInt32(0);
  std::uint64_t count = 1;
  for (const unsigned d : tiling.axes) {
    if (!indexed[d] || tiling.capacity[d] == 1) continue;
    index = b.CreateNSWAdd(b.CreateNSWMul(parameter(*stage.function, Param::position, d), b.getInt32(count)),
                           index);
    count *= tiling.capacity[d];
  }
  return {b.CreateSExt(index, b.getInt64Ty()), count * stage.module->getDataLayout().getTypeAllocSize(type)};
}

/// Arrays start one cache line further round each time, so that they do not compete for the same sets.
std::uint64_t reserve_table(TiledItem& stage, const Table& table) {
  constexpr std::uint64_t cache_line = 64;
  return stage.memory.reserve(table.bytes + cache_line);
}

Value* element_address(const TiledItem& stage, IRBuilder<>& b, Param memory, std::uint64_t offset, Type* type,
                       const Table& table) {
  return b.CreateInBoundsGEP(
      type, b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), parameter(*stage.function, memory), offset),
      table.index);
}

/// Truth values are kept as words, the form that masks have in vector registers.
Type* stored_type(Type* type) {
  return type->isIntegerTy(1) ? Type::getInt32Ty(type->getContext()) : type;
}

/// Whether a work-item can compute `value` anew while another waits with the old one. Once one has overtaken
/// another at any of the `resumes`, they may be in different iterations at all of them.
bool can_be_redefined(const Instruction& value, const Blocks& resumes, const ControlTree& control) {
  for (const Loop* loop = control.loops().getLoopFor(value.getParent()); loop; loop = loop->getParentLoop())
    for (const BasicBlock* resume : resumes)
      if (loop->contains(resume) && control.can_be_overtaken(resume, *loop)) return true;
  return false;
}

class Carrier {
public:
  Carrier(TiledItem& stage, const LaunchContext& context, const TileShapes& shapes, Instruction& value,
          const Blocks& resumes)
      : stage_(stage), b_(context.llvm_context), value_(value), type_(stored_type(value.getType())) {
    const Shapes* lanes = shapes[stage.tiling.axes[0]].get();
    if (lanes && value.getType()->isIntOrPtrTy()) {
      if (lanes->stride(&value).is_varying())
        likely_step_ = likely_step(&value, *lanes);
      else
        zero_bits_ = lanes->zero_bits(&value);
    }
    for (unsigned d = 0; d < 3; ++d) {
      if (stage.tiling.capacity[d] == 1) continue;
      const bool may_share = shapes[d] && !can_be_redefined(value, resumes, shapes[d]->control());
      const Stride stride = may_share ? shapes[d]->stride(&value) : Stride::varying();
      indexed_[d] = stride.is_varying();
      steps_[d] = stride.step;
      shared_ |= !indexed_[d];
    }
  }

  std::optional<SharedValue> save(ItemSlot& own, std::uint64_t& frame_bytes) {
    AllocaInst* variable = DemoteRegToStack(value_);
    if (shared_) return share(variable, frame_bytes);
    auto& [slot, accesses] = own;
    if (!slot) slot = reserve_item_slot(stage_, type_);
    for (User* user : make_early_inc_range(variable->users())) {
      b_.SetInsertPoint(cast<Instruction>(user));
      if (isa<StoreInst>(user))
        accesses.push_back(store(&value_, slot));
      else
        user->replaceAllUsesWith(load(slot, accesses));
      cast<Instruction>(user)->eraseFromParent();
    }
    variable->eraseFromParent();
    return std::nullopt;
  }

private:
  SharedValue share(AllocaInst* variable, std::uint64_t& frame_bytes) {
    auto* definition = cast<StoreInst>(*find_if(variable->users(), IsaPred<StoreInst>));
    b_.SetInsertPoint(stage_.function->front().getTerminator());
    const Table table = make_table(stage_, b_, type_, indexed_);
    SharedCopy copy{.in_frame = indexed_ == Dimensions{}, .bytes = table.bytes};
    for (std::uint64_t* offset : {&copy.from, &copy.to})
      *offset = copy.in_frame ? std::exchange(frame_bytes, frame_bytes + alignTo(table.bytes, frame_word))
                              : reserve_table(stage_, table);
    const Param memory = copy.in_frame ? Param::frame : Param::scratch;
    Value* written = element_address(stage_, b_, memory, copy.from, type_, table);
    SmallVector<Instruction*> reads;
    Value* first = load(element_address(stage_, b_, memory, copy.to, type_, table), reads);
    const unsigned lanes = stage_.tiling.axes[0];
    // Restates the alignment, which lets a region see that a comparison is the same in all lanes.
    if (zero_bits_ > 1 && type_->isIntegerTy() && type_->getIntegerBitWidth() >= 32 &&
        all_of(seq(3U), [&](unsigned d) { return d == lanes || steps_[d] == 0; }))
      first = b_.CreateAnd(first, ConstantInt::getSigned(type_, -(std::int64_t{1} << zero_bits_)));
    StoreInst* restore = b_.CreateStore(shift(first, 1), variable);
    b_.SetInsertPoint(definition);
    stage_.alias_classes.add(reads);
    stage_.alias_classes.add(store(shift(&value_, -1), written));
    return {.variable = variable, .restore = restore, .copy = copy};
  }

  /// Goes from the first work-item's value to this one's, or back.
  Value* shift(Value* value, int direction) {
    for (unsigned d = 0; d < 3; ++d) {
      if (steps_[d] == 0) continue;
      const bool pointer = value->getType()->isPointerTy();
      Type* type = pointer ? b_.getInt64Ty() : value->getType();
      Value* distance = b_.CreateMul(b_.CreateZExt(parameter(*stage_.function, Param::position, d), type),
                                     ConstantInt::getSigned(type, steps_[d] * direction));
      value = pointer ? b_.CreatePtrAdd(value, distance) : b_.CreateAdd(value, distance);
    }
    return value;
  }

  Instruction* store(Value* value, Value* address) {
    return b_.CreateAlignedStore(type_ == value->getType() ? value : b_.CreateSExt(value, type_), address,
                                 Align(1));
  }

  Value* load(Value* address, SmallVectorImpl<Instruction*>& accesses) {
    accesses.push_back(b_.CreateAlignedLoad(type_, address, Align(1), value_.getName()));
    if (likely_step_) note_likely_step(*accesses.back(), *likely_step_);
    return type_ == value_.getType() ? accesses.back() : b_.CreateIsNeg(accesses.back());
  }

  TiledItem& stage_;
  IRBuilder<> b_;
  Instruction& value_;
  Type* type_;
  Dimensions indexed_{};
  std::array<std::int64_t, 3> steps_{};
  bool shared_ = false;
  unsigned zero_bits_ = 0;  ///< of the value at the start of a row
  std::optional<std::int64_t> likely_step_;
};

/// Keeps `value` for every work-item as well, and compares the two wherever it is restored. A pointer is left
/// to the tests of its accesses, since it need not be regular where it is out of bounds.
void check_sharing(TiledItem& stage, Instruction& value, const SharedValue& shared, const Blocks& live,
                   ArrayRef<BasicBlock*> resumes) {
  Type* type = value.getType();
  if (!is_comparable(*type) || type->isPointerTy() || type->isIntegerTy(1)) return;
  Value* own = reserve_item_slot(stage, type);
  IRBuilder<> b(&**value.getInsertionPointAfterDef());
  b.CreateStore(&value, own);
  for (BasicBlock* resume : resumes) {
    if (!live.contains(resume)) continue;
    b.SetInsertPoint(resume->getFirstInsertionPt());
    emit_check(b, emit_difference(b, b.CreateLoad(type, own), b.CreateLoad(type, shared.variable)),
               "a value that is kept once for several work-items is right for each");
  }
}

}  // namespace

Value* reserve_item_slot(TiledItem& stage, Type* type) {
  IRBuilder<> b(stage.function->front().getTerminator());
  const Table table = make_table(stage, b, type, {true, true, true});
  return element_address(stage, b, Param::scratch, reserve_table(stage, table), type, table);
}

std::vector<SharedValue> save_carried_values(TiledItem& stage, const LaunchContext& context,
                                             const TileShapes& shapes, ArrayRef<BasicBlock*> resumes,
                                             std::uint64_t& frame_bytes) {
  if (resumes.empty()) return {};
  const Blocks resume_set(resumes.begin(), resumes.end());
  const auto values = to_vector(make_pointer_range(instructions(stage.function)));
  for (Instruction* value : values)
    if (!live_resumes(*value, resume_set).empty()) recompute(*value);

  // Every question is asked before the code changes.
  SmallPtrSet<const Value*, 16> undefined;
  if (context.options.check) undefined = find_undefined_values(*stage.function);
  MapVector<Instruction*, Blocks> carried;
  std::deque<Carrier> carriers;
  for (Instruction* value : values) {
    Blocks live = value->getParent()->isEntryBlock() ? Blocks() : live_resumes(*value, resume_set);
    if (live.empty()) continue;
    carried[value] = std::move(live);
    carriers.emplace_back(stage, context, shapes, *value, resume_set);
  }
  const auto partners = find_partners(carried);
  MapVector<Instruction*, ItemSlot> slots;
  std::vector<SharedValue> shared;
  for (auto [carrier, entry] : zip(carriers, carried)) {
    auto& [value, live] = entry;
    Instruction* partner = partners.lookup(value);
    if (auto saved = carrier.save(slots[slots.contains(partner) ? partner : value], frame_bytes)) {
      if (context.options.check && !undefined.contains(value))
        check_sharing(stage, *value, *saved, live, resumes);
      saved->resumes = std::move(live);
      shared.push_back(std::move(*saved));
    }
  }
  for (const ItemSlot& slot : make_second_range(slots)) stage.alias_classes.add(slot.accesses);
  return shared;
}

}  // namespace kl::cpu
