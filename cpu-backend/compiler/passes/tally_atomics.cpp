#include "cpu-backend/compiler/passes/tally_atomics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/ir/counted_loop.h"
#include "cpu-backend/compiler/vectoriser/wide_atomic.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// A launch of fewer work-items would spend more on clearing and merging tallies than it saves.
constexpr std::uint64_t min_items = 4096;

bool collect_updates(Value& pointer, SmallVectorImpl<AtomicRMWInst*>& updates) {
  return all_of(pointer.users(), [&](User* user) {
    if (isa<GetElementPtrInst>(user)) return collect_updates(*user, updates);
    auto* update = dyn_cast<AtomicRMWInst>(user);
    if (!update) return false;
    updates.push_back(update);
    return update->use_empty() && update->getOrdering() == AtomicOrdering::Monotonic &&
           identity_of(update->getOperation(), update->getType()) &&
           update->getOperation() == updates.front()->getOperation() &&
           update->getType() == updates.front()->getType();
  });
}

std::uint64_t element_bytes(const Tally& tally) {
  return tally.type->getIntegerBitWidth() / 8;
}

Value* element_count(IRBuilder<>& b, const Tally& tally, Value* bytes) {
  return b.CreateUDiv(bytes, b.getInt64(element_bytes(tally)));
}

Value* start_of(IRBuilder<>& b, const Tally& tally, Value* scratch) {
  return b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), scratch, tally.offset);
}

/// Counts an update that lies outside the buffer in a spare element, and also makes it as it was written.
void redirect(AtomicRMWInst& update, const Tally& tally, Value* bytes) {
  IRBuilder<> b(&update);
  Value* offset = offset_from_base(b, update.getPointerOperand());
  Value* is_outside = b.CreateICmpUGE(offset, b.CreateAnd(bytes, -element_bytes(tally)));
  Value* place = b.CreateSelect(is_outside, b.getInt32(Specialisation::tiny_bytes),
                                b.CreateTrunc(offset, b.getInt32Ty()));
  Value* start = start_of(b, tally, parameter(*update.getFunction(), Param::scratch));
  auto* counted = b.Insert(cast<AtomicRMWInst>(update.clone()));
  b.SetInsertPoint(counted);
  counted->setOperand(0, b.CreateInBoundsPtrAdd(start, b.CreateZExt(place, b.getInt64Ty())));
  counted->setSyncScopeID(SyncScope::SingleThread);

  MDNode* rarely = MDBuilder(b.getContext()).createUnlikelyBranchWeights();
  update.moveBefore(SplitBlockAndInsertIfThen(is_outside, &update, false, rarely)->getIterator());
}

}  // namespace

void tally_atomics(TiledItem& stage, const LaunchContext& context) {
  const Specialisation& facts = context.facts;
  if (facts.work_items().value_or(min_items) < min_items) return;

  for (const auto [index, arg] : enumerate(facts.args)) {
    SmallVector<AtomicRMWInst*> updates;
    if (!arg.is_tiny || stage.memory.tallies.size() == max_tallies || !facts.stands_alone(index) ||
        !collect_updates(*parameter(*stage.function, Param::first_argument, index), updates) ||
        updates.empty())
      continue;
    Value* bytes = parameter(*stage.function, Param::tally_bytes, stage.memory.tallies.size());
    const Tally tally{.argument = static_cast<unsigned>(index),
                      .operation = updates.front()->getOperation(),
                      .type = updates.front()->getType(),
                      .offset = stage.memory.reserve(Specialisation::tiny_bytes + sizeof(std::uint64_t))};
    stage.memory.tallies.push_back(tally);
    for (AtomicRMWInst* update : updates) {
      context.remarks.add(update, RemarkKind::schedule,
                          "each thread keeps its own tally, and adds it to the buffer at the end");
      redirect(*update, tally, bytes);
    }
  }
}

void open_tally(IRBuilder<>& b, const Tally& tally, Value* scratch, Value* bytes) {
  Value* start = start_of(b, tally, scratch);
  emit_counted_loop(b, element_count(b, tally, bytes), 1, "clear", [&](Value* i) {
    b.CreateStore(identity_of(tally.operation, tally.type), b.CreateInBoundsGEP(tally.type, start, i));
  });
}

void close_tally(IRBuilder<>& b, const Tally& tally, Value* scratch, Value* bytes, Value* buffer) {
  const AtomicRMWInst::BinOp operation = tally.operation;
  Type* type = tally.type;
  Value* start = start_of(b, tally, scratch);
  Function* entry = b.GetInsertBlock()->getParent();
  emit_counted_loop(b, element_count(b, tally, bytes), 1, "merge", [&](Value* i) {
    Value* total = b.CreateLoad(type, b.CreateInBoundsGEP(type, start, i));
    auto* changed = BasicBlock::Create(b.getContext(), "changed", entry);
    auto* next = BasicBlock::Create(b.getContext(), "merged", entry);
    b.CreateCondBr(b.CreateICmpNE(total, identity_of(operation, type)), changed, next);
    b.SetInsertPoint(changed);
    b.CreateAtomicRMW(operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : operation,
                      b.CreateInBoundsGEP(type, buffer, i), total, {}, AtomicOrdering::Monotonic);
    b.CreateBr(next);
    b.SetInsertPoint(next);
  });
}

}  // namespace kl::cpu
