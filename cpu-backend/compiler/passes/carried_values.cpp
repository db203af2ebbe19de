#include "cpu-backend/compiler/passes/carried_values.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/compilation.h"

using namespace llvm;

namespace kl::cpu {
namespace {

using Blocks = SmallPtrSet<const BasicBlock*, 4>;
using Dimensions = std::array<bool, 3>;

/// Computing a value again is cheaper than keeping it up to about this many operations, and keeps its shape.
constexpr unsigned max_recomputed = 24;

Blocks live_resumes(const Instruction& value, const Blocks& resumes) {
  SmallVector<const BasicBlock*> work;
  for (const Use& use : value.uses()) {
    const auto* phi = dyn_cast<PHINode>(use.getUser());
    work.push_back(phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent());
  }
  Blocks live_in;
  Blocks found;
  while (!work.empty()) {
    const BasicBlock* block = work.pop_back_val();
    if (block == value.getParent() || !live_in.insert(block).second) continue;
    if (resumes.contains(block)) found.insert(block);
    append_range(work, predecessors(block));
  }
  return found;
}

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

Table make_table(const Compilation& compilation, IRBuilder<>& b, Type* type, const Dimensions& indexed) {
  const TileRule& tiling = compilation.layout.tiling;
  Value* index = b.getInt32(0);
  std::uint64_t count = 1;
  for (const unsigned d : tiling.axes) {
    if (!indexed[d] || tiling.capacity[d] == 1) continue;
    index = b.CreateNSWAdd(
        b.CreateNSWMul(parameter(*compilation.item, Param::position, d), b.getInt32(count)), index);
    count *= tiling.capacity[d];
  }
  return {b.CreateSExt(index, b.getInt64Ty()),
          count * compilation.module->getDataLayout().getTypeAllocSize(type)};
}

/// Arrays start one cache line further round each time, so that they do not compete for the same sets.
std::uint64_t reserve_table(Compilation& compilation, const Table& table) {
  return compilation.reserve_scratch(table.bytes + 64, PreparedLaunch::scratch_alignment);
}

Value* element_address(const Compilation& compilation, IRBuilder<>& b, Param memory, std::uint64_t offset,
                       Type* type, const Table& table) {
  return b.CreateInBoundsGEP(
      type, b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), parameter(*compilation.item, memory), offset),
      table.index);
}

/// Truth values are kept as words, the form that masks have in vector registers.
Type* stored_type(Type* type) {
  return type->isIntegerTy(1) ? Type::getInt32Ty(type->getContext()) : type;
}

class Carrier {
public:
  Carrier(Compilation& compilation, const TileShapes& shapes, Instruction& value)
      : compilation_(compilation),
        b_(compilation.context),
        value_(value),
        type_(stored_type(value.getType())) {
    for (unsigned d = 0; d < 3; ++d) {
      if (compilation.layout.tiling.capacity[d] == 1) continue;
      const Stride stride = shapes[d] ? shapes[d]->stride(&value) : Stride::varying();
      indexed_[d] = stride.is_varying();
      steps_[d] = stride.step;
      shared_ |= !indexed_[d];
    }
  }

  std::optional<SharedValue> save() {
    AllocaInst* variable = DemoteRegToStack(value_);
    if (shared_) return share(variable);
    Value* slot = reserve_item_slot(compilation_, type_);
    SmallVector<Instruction*> accesses;
    for (User* user : make_early_inc_range(variable->users())) {
      b_.SetInsertPoint(cast<Instruction>(user));
      if (isa<StoreInst>(user))
        accesses.push_back(store(&value_, slot));
      else
        user->replaceAllUsesWith(load(slot, accesses));
      cast<Instruction>(user)->eraseFromParent();
    }
    variable->eraseFromParent();
    compilation_.alias_classes.add(accesses);
    return std::nullopt;
  }

private:
  SharedValue share(AllocaInst* variable) {
    auto* definition = cast<StoreInst>(*find_if(variable->users(), IsaPred<StoreInst>));
    b_.SetInsertPoint(compilation_.item->front().getTerminator());
    const Table table = make_table(compilation_, b_, type_, indexed_);
    SharedCopy copy{.in_frame = indexed_ == Dimensions{}, .bytes = table.bytes};
    for (std::uint64_t* offset : {&copy.from, &copy.to})
      *offset = copy.in_frame ? std::exchange(compilation_.frame_bytes,
                                              compilation_.frame_bytes + alignTo(table.bytes, 8))
                              : reserve_table(compilation_, table);
    const Param memory = copy.in_frame ? Param::frame : Param::scratch;
    Value* written = element_address(compilation_, b_, memory, copy.from, type_, table);
    SmallVector<Instruction*> reads;
    Value* first = load(element_address(compilation_, b_, memory, copy.to, type_, table), reads);
    StoreInst* restore = b_.CreateStore(shift(first, 1), variable);
    b_.SetInsertPoint(definition);
    compilation_.alias_classes.add(reads);
    compilation_.alias_classes.add(store(shift(&value_, -1), written));
    return {.variable = variable, .restore = restore, .copy = copy};
  }

  /// Goes from the first work-item's value to this one's, or back.
  Value* shift(Value* value, int direction) {
    for (unsigned d = 0; d < 3; ++d) {
      if (steps_[d] == 0) continue;
      const bool pointer = value->getType()->isPointerTy();
      Type* type = pointer ? b_.getInt64Ty() : value->getType();
      Value* distance = b_.CreateMul(b_.CreateZExt(parameter(*compilation_.item, Param::position, d), type),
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
    return type_ == value_.getType() ? accesses.back() : b_.CreateIsNeg(accesses.back());
  }

  Compilation& compilation_;
  IRBuilder<> b_;
  Instruction& value_;
  Type* type_;
  Dimensions indexed_{};
  std::array<std::int64_t, 3> steps_{};
  bool shared_ = false;
};

}  // namespace

Value* reserve_item_slot(Compilation& compilation, Type* type) {
  IRBuilder<> b(compilation.item->front().getTerminator());
  const Table table = make_table(compilation, b, type, {true, true, true});
  return element_address(compilation, b, Param::scratch, reserve_table(compilation, table), type, table);
}

std::vector<SharedValue> save_carried_values(Compilation& compilation, const TileShapes& shapes,
                                             ArrayRef<BasicBlock*> resumes) {
  if (resumes.empty()) return {};
  const Blocks resume_set(resumes.begin(), resumes.end());
  const auto values = to_vector(make_pointer_range(instructions(compilation.item)));
  for (Instruction* value : values)
    if (!live_resumes(*value, resume_set).empty()) recompute(*value);

  std::vector<SharedValue> shared;
  for (Instruction* value : values) {
    if (value->getParent()->isEntryBlock()) continue;
    Blocks live = live_resumes(*value, resume_set);
    if (live.empty()) continue;
    if (auto saved = Carrier(compilation, shapes, *value).save()) {
      saved->resumes = std::move(live);
      shared.push_back(std::move(*saved));
    }
  }
  return shared;
}

}  // namespace kl::cpu
