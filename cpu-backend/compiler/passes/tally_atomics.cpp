#include "cpu-backend/compiler/passes/tally_atomics.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/waiting.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr unsigned updates_in_loop = 16;
/// Updates that lie further apart than this are tested one by one.
constexpr std::int64_t widest_record = 64;

std::optional<TallyKind> kind_of(const AtomicRMWInst& update) {
  using enum TallyOperation;
  // A tally takes a subtraction as the addition of the opposite.
  constexpr auto operations =
      std::to_array<std::pair<AtomicRMWInst::BinOp, TallyOperation>>({{AtomicRMWInst::Add, add},
                                                                      {AtomicRMWInst::Sub, add},
                                                                      {AtomicRMWInst::FAdd, float_add},
                                                                      {AtomicRMWInst::And, bit_and},
                                                                      {AtomicRMWInst::Or, bit_or},
                                                                      {AtomicRMWInst::Xor, bit_xor},
                                                                      {AtomicRMWInst::Min, signed_min},
                                                                      {AtomicRMWInst::Max, signed_max},
                                                                      {AtomicRMWInst::UMin, unsigned_min},
                                                                      {AtomicRMWInst::UMax, unsigned_max}});
  const auto* found =
      find_if(operations, [&](const auto& pair) { return pair.first == update.getOperation(); });
  const std::uint64_t bytes = accessed_bytes(update);
  if (found == operations.end() || update.getType()->isVectorTy() || (bytes != 4 && bytes != 8))
    return std::nullopt;
  return TallyKind{found->second, static_cast<std::uint8_t>(bytes)};
}

bool collect_updates(Value& pointer, SmallVectorImpl<AtomicRMWInst*>& updates) {
  return all_of(pointer.users(), [&](User* user) {
    if (isa<GetElementPtrInst>(user)) return collect_updates(*user, updates);
    auto* update = dyn_cast<AtomicRMWInst>(user);
    if (!update) return false;
    updates.push_back(update);
    return update->use_empty() && update->getOrdering() == AtomicOrdering::Monotonic && kind_of(*update) &&
           kind_of(*update) == kind_of(*updates.front());
  });
}

/// Updates in one block at constant distances from each other, as of a force's components.
struct Record {
  LinearAddress start;
  std::int64_t end = 0;                                          ///< as `start.offset`
  SmallVector<std::pair<AtomicRMWInst*, std::int64_t>> updates;  ///< in order, with their offsets
};

std::vector<Record> find_records(Function& item, ArrayRef<AtomicRMWInst*> updates) {
  const SmallPtrSet<const Instruction*, 16> wanted(from_range, updates);
  std::vector<Record> records;
  for (BasicBlock& block : item) {
    const std::size_t earlier = records.size();
    for (Instruction& instruction : block) {
      if (!wanted.contains(&instruction)) continue;
      const auto address =
          LinearAddress::of(accessed_address(instruction), item.getDataLayout(), /*small_memory=*/true);
      const std::int64_t end = address.offset + static_cast<std::int64_t>(accessed_bytes(instruction));
      const auto takes_it = [&](const Record& record) {
        return record.start.parallels(address) &&
               std::max(record.end, end) - std::min(record.start.offset, address.offset) <= widest_record;
      };
      const auto found = find_if(drop_begin(records, earlier), takes_it);
      Record& record = found != records.end() ? *found : records.emplace_back(address, end);
      record.start.offset = std::min(record.start.offset, address.offset);
      record.end = std::max(record.end, end);
      record.updates.emplace_back(cast<AtomicRMWInst>(&instruction), address.offset);
    }
  }
  return records;
}

/// Counts a record that reaches outside the buffer in the tally's margin, and also updates it as it was
/// written.
void redirect(const Record& record, unsigned number) {
  AtomicRMWInst* last = record.updates.back().first;
  const Function& item = *last->getFunction();
  IRBuilder<> b(last);
  // Memory is small, so words will do, and twice as many fit a register.
  Value* end = b.CreateTrunc(b.CreateAnd(parameter(item, Param::tally_bytes, number), -accessed_bytes(*last)),
                             b.getInt32Ty());
  Value* limit =
      b.CreateBinaryIntrinsic(Intrinsic::usub_sat, end, b.getInt32(record.end - record.start.offset - 1));
  Value* offset = record.start.emit_low_word(b);
  Value* is_outside = b.CreateICmpUGE(offset, limit);
  Value* place = b.CreateZExt(b.CreateSelect(is_outside, end, offset), b.getInt64Ty());
  Value* start = b.CreateInBoundsPtrAdd(
      b.CreateInBoundsPtrAdd(parameter(item, Param::scratch), parameter(item, Param::tally_offset, number)),
      place);
  for (const auto& [update, at] : record.updates) {
    auto* counted = cast<AtomicRMWInst>(update->clone());
    counted->setOperand(0, b.CreateInBoundsPtrAdd(start, b.getInt64(at - record.start.offset)));
    counted->setSyncScopeID(SyncScope::SingleThread);
    b.Insert(counted);
  }
  MDNode* rarely = MDBuilder(b.getContext()).createUnlikelyBranchWeights();
  Instruction* outside = SplitBlockAndInsertIfThen(is_outside, last, false, rarely);
  for (AtomicRMWInst* update : make_first_range(record.updates)) update->moveBefore(outside->getIterator());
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
    for (AtomicRMWInst* update : updates)
      context.remarks.add(update->getDebugLoc(), RemarkKind::schedule,
                          "each thread keeps its own tally, and adds it to the buffer at the end");
    for (const Record& record : find_records(*stage.function, updates))
      redirect(record, stage.memory.tallies.size());
    stage.memory.tallies.push_back(
        {static_cast<std::uint32_t>(index), count, kind_of(*updates.front()).value()});
  }
}

}  // namespace kl::cpu
