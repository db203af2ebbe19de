#include "cpu-backend/compiler/passes/tally_atomics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "cpu-backend/compiler/compilation.h"
#include "cpu-backend/compiler/passes/item_loops.h"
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

Value* element_count(IRBuilder<>& b, const Tally& tally, Value* bytes) {
  return b.CreateUDiv(bytes, b.getInt64(tally.type->getIntegerBitWidth() / 8));
}

}  // namespace

void tally_atomics(Compilation& compilation) {
  const Specialisation& facts = compilation.facts;
  if (facts.work_items().value_or(min_items) < min_items) return;

  for (const auto [index, arg] : enumerate(facts.args)) {
    SmallVector<AtomicRMWInst*> updates;
    if (!arg.is_tiny || compilation.tallies.size() == max_tallies || !facts.stands_alone(index) ||
        !collect_updates(*parameter(*compilation.item, Param::first_argument, index), updates) ||
        updates.empty())
      continue;
    compilation.layout.tallied_args[compilation.tallies.size()] = index;
    compilation.tallies.push_back({updates.front()->getOperation(), updates.front()->getType(),
                                   compilation.reserve_scratch(Specialisation::tiny_bytes)});
    for (AtomicRMWInst* update : updates) {
      update->setSyncScopeID(SyncScope::SingleThread);
      compilation.remark(update, "schedule",
                         "each thread keeps its own tally, and adds it to the buffer at the end");
    }
  }
  compilation.layout.tally_count = compilation.tallies.size();
}

Value* open_tally(Compilation& compilation, IRBuilder<>& b, unsigned index, Value* scratch, Value* bytes) {
  const Tally& tally = compilation.tallies[index];
  Value* start = b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), scratch, tally.offset);
  emit_counted_loop(b, element_count(b, tally, bytes), 1, "clear", [&](Value* i) {
    b.CreateStore(identity_of(tally.operation, tally.type), b.CreateInBoundsGEP(tally.type, start, i));
  });
  return start;
}

void close_tally(Compilation& compilation, IRBuilder<>& b, unsigned index, Value* tally, Value* buffer,
                 Value* bytes) {
  const auto [operation, type, offset] = compilation.tallies[index];
  emit_counted_loop(b, element_count(b, compilation.tallies[index], bytes), 1, "merge", [&](Value* i) {
    Value* total = b.CreateLoad(type, b.CreateInBoundsGEP(type, tally, i));
    auto* changed = BasicBlock::Create(b.getContext(), "changed", compilation.entry);
    auto* next = BasicBlock::Create(b.getContext(), "merged", compilation.entry);
    b.CreateCondBr(b.CreateICmpNE(total, identity_of(operation, type)), changed, next);
    b.SetInsertPoint(changed);
    b.CreateAtomicRMW(operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : operation,
                      b.CreateInBoundsGEP(type, buffer, i), total, {}, AtomicOrdering::Monotonic);
    b.CreateBr(next);
    b.SetInsertPoint(next);
  });
}

}  // namespace kl::cpu
