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

constexpr unsigned updates_in_loop = 16;
/// A tally is cleared, and searched for changes, in cache lines.
constexpr std::uint64_t line_bytes = 64;

/// A tally takes a subtraction as the addition of the opposite.
AtomicRMWInst::BinOp tallied_operation(const AtomicRMWInst& update) {
  return update.getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add : update.getOperation();
}

bool collect_updates(Value& pointer, SmallVectorImpl<AtomicRMWInst*>& updates) {
  return all_of(pointer.users(), [&](User* user) {
    if (isa<GetElementPtrInst>(user)) return collect_updates(*user, updates);
    auto* update = dyn_cast<AtomicRMWInst>(user);
    if (!update) return false;
    updates.push_back(update);
    return update->use_empty() && update->getOrdering() == AtomicOrdering::Monotonic &&
           identity_of(update->getOperation(), update->getType()) &&
           tallied_operation(*update) == tallied_operation(*updates.front()) &&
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

Constant* idle_piece(const Tally& tally, std::uint64_t bytes) {
  const std::uint64_t count = bytes / element_bytes(tally);
  Constant* identity = identity_of(tally.operation, tally.type);
  return count == 1 ? identity : ConstantVector::getSplat(ElementCount::getFixed(count), identity);
}

/// Emits `changed(contents)` for the piece of a tally at `address`, unless nothing was counted there.
void if_changed(IRBuilder<>& b, Constant* idle, Value* address, function_ref<void(Value*)> changed) {
  Value* contents = b.CreateAlignedLoad(idle->getType(), address, Align(1));
  Type* bits = idle->getType()->getWithNewType(b.getIntNTy(idle->getType()->getScalarSizeInBits()));
  Value* differs = b.CreateICmpNE(b.CreateBitCast(contents, bits), b.CreateBitCast(idle, bits));
  Function* entry = b.GetInsertBlock()->getParent();
  auto* then = BasicBlock::Create(b.getContext(), "changed", entry);
  auto* next = BasicBlock::Create(b.getContext(), "merged", entry);
  b.CreateCondBr(bits->isVectorTy() ? b.CreateOrReduce(differs) : differs, then, next);
  b.SetInsertPoint(then);
  changed(contents);
  b.CreateBr(next);
  b.SetInsertPoint(next);
}

/// Adds `bytes` of a tally to its buffer, with one atomic for each piece that has changed.
void merge(IRBuilder<>& b, const Tally& tally, std::uint64_t piece_bytes, Value* start, Value* bytes,
           Value* buffer) {
  Constant* idle = idle_piece(tally, piece_bytes);
  for_each_piece(b, piece_bytes, bytes, "merge", [&](Value* i) {
    if_changed(b, idle, b.CreateInBoundsGEP(idle->getType(), start, i), [&](Value* total) {
      b.CreateAtomicRMW(tally.operation, b.CreateInBoundsGEP(idle->getType(), buffer, i), total,
                        Align(piece_bytes), AtomicOrdering::Monotonic);
    });
  });
}

/// Threads end together, and would fight over each cache line if they all began at the first. Their tallies'
/// addresses differ, and a multiplication by the golden ratio spreads those evenly.
Value* first_line(IRBuilder<>& b, Value* start, Value* count) {
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
  Value* fraction =
      b.CreateLShr(b.CreateMul(b.CreatePtrToInt(start, b.getInt64Ty()), b.getInt64(golden)), 32);
  return b.CreateLShr(b.CreateMul(fraction, count), 32);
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
    unsigned count = 0;
    for (const Instruction* update : updates)
      count += loops.getLoopFor(update->getParent()) ? updates_in_loop : 1;
    const Tally tally{.argument = static_cast<unsigned>(index),
                      .operation = tallied_operation(*updates.front()),
                      .type = updates.front()->getType(),
                      .updates = count,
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
  // The last line may reach into the margin.
  Constant* idle = idle_piece(tally, line_bytes);
  for_each_piece(b, line_bytes, b.CreateAdd(bytes, b.getInt64(line_bytes - 1)), "clear", [&](Value* i) {
    b.CreateAlignedStore(idle, b.CreateInBoundsGEP(idle->getType(), start, i), Align(1));
  });
}

void close_tally(IRBuilder<>& b, const Tally& tally, Value* start, Value* bytes, Value* buffer) {
  constexpr std::uint64_t quad_bytes = 16;
  const auto merge_at = [&](Value* offset, std::uint64_t piece_bytes, Value* length) {
    merge(b, tally, piece_bytes, b.CreateInBoundsPtrAdd(start, offset), length,
          b.CreateInBoundsPtrAdd(buffer, offset));
  };
  Value* whole = b.CreateAnd(bytes, ~(line_bytes - 1));
  Value* lines = b.CreateUDiv(bytes, b.getInt64(line_bytes));
  Value* first = b.CreateMul(first_line(b, start, lines), b.getInt64(line_bytes));
  for_each_piece(b, line_bytes, bytes, "line", [&](Value* step) {
    Value* offset = b.CreateAdd(first, b.CreateMul(step, b.getInt64(line_bytes)));
    offset = b.CreateSelect(b.CreateICmpULT(offset, whole), offset, b.CreateSub(offset, whole));
    if_changed(b, idle_piece(tally, line_bytes), b.CreateInBoundsPtrAdd(start, offset), [&](Value*) {
      merge_at(offset, tally.merges_by_fours ? quad_bytes : element_bytes(tally), b.getInt64(line_bytes));
    });
  });
  merge_at(whole, element_bytes(tally), b.CreateSub(bytes, whole));
}

}  // namespace kl::cpu
