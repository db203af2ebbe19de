#include "cpu-backend/compiler/passes/tally_atomics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/waiting.h"
#include "cpu-backend/compiler/ir/counted_loop.h"
#include "cpu-backend/compiler/vectoriser/wide_atomic.h"

using namespace llvm;

namespace kl::cpu {
namespace {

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
  return tally.type->getScalarSizeInBits() / 8;
}

/// Of two tallies, a launch may keep one and leave the other empty.
void for_each_piece(IRBuilder<>& b, std::uint64_t piece_bytes, Value* bytes, const Twine& name,
                    function_ref<void(Value*)> body) {
  Function* entry = b.GetInsertBlock()->getParent();
  auto* kept = BasicBlock::Create(b.getContext(), "kept", entry);
  auto* after = BasicBlock::Create(b.getContext(), "after", entry);
  Value* count = b.CreateUDiv(bytes, b.getInt64(piece_bytes));
  b.CreateCondBr(b.CreateIsNull(count), after, kept);
  b.SetInsertPoint(kept);
  emit_counted_loop(b, count, 1, name, body);
  b.CreateBr(after);
  b.SetInsertPoint(after);
}

/// Counts an update that lies outside the buffer in a spare element, and also makes it as it was written.
void redirect(AtomicRMWInst& update, const Tally& tally, unsigned number) {
  const Function& item = *update.getFunction();
  IRBuilder<> b(&update);
  // Memory is small, so words will do, and twice as many fit a register.
  Value* end = b.CreateTrunc(b.CreateAnd(parameter(item, Param::tally_bytes, number), -element_bytes(tally)),
                             b.getInt32Ty());
  Value* offset = LinearAddress::of(update.getPointerOperand(), update.getDataLayout(), /*small_memory=*/true)
                      .emit_low_word(b);
  Value* is_outside = b.CreateICmpUGE(offset, end);
  Value* place = b.CreateBinaryIntrinsic(Intrinsic::umin, offset, end);
  Value* start =
      b.CreateInBoundsPtrAdd(parameter(item, Param::scratch), parameter(item, Param::tally_offset, number));
  auto* counted = b.Insert(cast<AtomicRMWInst>(update.clone()));
  b.SetInsertPoint(counted);
  counted->setOperand(0, b.CreateInBoundsPtrAdd(start, b.CreateZExt(place, b.getInt64Ty())));
  counted->setSyncScopeID(SyncScope::SingleThread);

  MDNode* rarely = MDBuilder(b.getContext()).createUnlikelyBranchWeights();
  update.moveBefore(SplitBlockAndInsertIfThen(is_outside, &update, false, rarely)->getIterator());
}

/// Adds `bytes` of a tally to its buffer, with one atomic for each `piece` that has changed.
void merge(IRBuilder<>& b, const Tally& tally, Type* piece, Value* start, Value* bytes, Value* buffer) {
  // Threads end together, and would fight over each cache line if they all began at the first. Their tallies'
  // addresses differ, and a multiplication by the golden ratio spreads those evenly.
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
  const std::uint64_t piece_bytes = piece->getPrimitiveSizeInBits() / 8;
  Value* count = b.CreateUDiv(bytes, b.getInt64(piece_bytes));
  Value* fraction =
      b.CreateLShr(b.CreateMul(b.CreatePtrToInt(start, b.getInt64Ty()), b.getInt64(golden)), 32);
  Value* first = b.CreateLShr(b.CreateMul(fraction, count), 32);
  Value* identity = identity_of(tally.operation, tally.type);
  if (const auto* vector = dyn_cast<FixedVectorType>(piece))
    identity = b.CreateVectorSplat(vector->getNumElements(), identity);
  Type* bits = b.getIntNTy(8 * piece_bytes);
  Function* entry = b.GetInsertBlock()->getParent();
  for_each_piece(b, piece_bytes, bytes, "merge", [&](Value* step) {
    Value* i = b.CreateAdd(first, step);
    i = b.CreateSelect(b.CreateICmpULT(i, count), i, b.CreateSub(i, count));
    Value* total = b.CreateLoad(piece, b.CreateInBoundsGEP(piece, start, i));
    auto* changed = BasicBlock::Create(b.getContext(), "changed", entry);
    auto* next = BasicBlock::Create(b.getContext(), "merged", entry);
    b.CreateCondBr(b.CreateICmpNE(b.CreateBitCast(total, bits), b.CreateBitCast(identity, bits)), changed,
                   next);
    b.SetInsertPoint(changed);
    b.CreateAtomicRMW(tally.operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : tally.operation,
                      b.CreateInBoundsGEP(piece, buffer, i), total, Align(piece_bytes),
                      AtomicOrdering::Monotonic);
    b.CreateBr(next);
    b.SetInsertPoint(next);
  });
}

}  // namespace

void tally_atomics(TiledItem& stage, const LaunchContext& context) {
  const Specialisation& facts = context.facts;
  // Without this fact, an argument need not be the only way to its buffer.
  if (!facts.small_memory) return;
  for (const auto [index, arg] : enumerate(context.kernel.args)) {
    SmallVector<AtomicRMWInst*> updates;
    if (arg.kind != ArgKind::buffer || stage.memory.tallies.size() == max_tallies ||
        !facts.stands_alone(index) ||
        !collect_updates(*parameter(*stage.function, Param::first_argument, index), updates) ||
        updates.empty())
      continue;
    const DominatorTree dominators(*stage.function);
    const LoopInfo loops(dominators);
    // The update could be a signal to the host, whose answer the kernel waits for.
    if (any_of(instructions(stage.function),
               [&](const Instruction& i) { return may_wait_on_others(i, loops); }))
      return;
    const auto is_in_loop = [&](const Instruction* update) { return loops.getLoopFor(update->getParent()); };
    const Tally tally{.argument = static_cast<unsigned>(index),
                      .operation = updates.front()->getOperation(),
                      .type = updates.front()->getType(),
                      .is_in_loop = any_of(updates, is_in_loop),
                      .merges_by_fours = updates.front()->getType()->isFloatTy() &&
                                         updates.front()->getOperation() == AtomicRMWInst::FAdd &&
                                         facts.aligned_memory && context.target.traits().wide_exchange};
    stage.memory.tallies.push_back(tally);
    for (AtomicRMWInst* update : updates) {
      context.remarks.add(update, RemarkKind::schedule,
                          "each thread keeps its own tally, and adds it to the buffer at the end");
      redirect(*update, tally, stage.memory.tallies.size() - 1);
    }
  }
}

void open_tally(IRBuilder<>& b, const Tally& tally, Value* start, Value* bytes) {
  for_each_piece(b, element_bytes(tally), bytes, "clear", [&](Value* i) {
    b.CreateStore(identity_of(tally.operation, tally.type), b.CreateInBoundsGEP(tally.type, start, i));
  });
}

void close_tally(IRBuilder<>& b, const Tally& tally, Value* start, Value* bytes, Value* buffer) {
  constexpr std::uint64_t quad_bytes = 16;
  if (tally.merges_by_fours) {
    Value* quads = b.CreateAnd(bytes, ~(quad_bytes - 1));
    merge(b, tally, FixedVectorType::get(tally.type, 4), start, quads, buffer);
    start = b.CreateInBoundsPtrAdd(start, quads);
    buffer = b.CreateInBoundsPtrAdd(buffer, quads);
    bytes = b.CreateSub(bytes, quads);
  }
  merge(b, tally, tally.type, start, bytes, buffer);
}

}  // namespace kl::cpu
