#include "cpu-backend/compiler/vectoriser/lane_runs.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Shorter runs gain too little over an access for each lane.
constexpr std::uint64_t least_run_bytes = 16;
/// Where the length is unknown, longer runs are served as several of these.
constexpr unsigned longest_tried = 8;
/// In vectors. The few that cross the ends of longer rows may as well be gathered.
constexpr unsigned longest_crossed_row = 12;

}  // namespace

LaneRuns::LaneRuns(WideBuilder& b, Instruction& access, const Row& row) : b_(b), access_(access), row_(row) {
  Value* address = accessed_address(access);
  if (!b.is_varying(address) || getLoadStoreType(&access)->isVectorTy() || !b.context.facts.small_memory)
    return;
  const std::uint64_t size = accessed_bytes(access);
  const std::optional<Runs> runs = likely_runs(address, b.shapes);
  if (!runs || !(std::cmp_equal(runs->step, size) || (runs->step == 0 && isa<LoadInst>(access)))) return;
  step_ = runs->step;
  crosses_rows_ = step_ != 0 && !runs->may_be_shorter &&
                  runs->row >= std::min(b.lanes.width, b.target.lanes()) && runs->row % b.lanes.width != 0 &&
                  runs->row <= longest_crossed_row * b.lanes.width;
  if (row.mask) return;
  const auto add = [&](unsigned length) {
    if (length < b.lanes.width && length * size >= least_run_bytes) lengths_.push_back(length);
  };
  add(runs->length);
  may_span_vector_ = lengths_.empty();
  if (runs->may_be_shorter)
    for (unsigned length = std::min(longest_tried, runs->length / 2); length > 1; length /= 2) add(length);
}

Value* LaneRuns::emit(function_ref<Value*(Starts)> in_runs, function_ref<Value*()> otherwise) const {
  Offsets offsets = are_expected() ? OffsetBuilder(b_, row_.index).of(accessed_address(access_)) : Offsets{};
  if (!offsets.bytes) return otherwise();
  offsets.bytes = b_.CreateFreeze(offsets.bytes);
  return try_lengths(lengths_, offsets, in_runs, otherwise);
}

Value* LaneRuns::try_lengths(ArrayRef<unsigned> lengths, const Offsets& offsets,
                             function_ref<Value*(Starts)> in_runs, function_ref<Value*()> otherwise) const {
  if (lengths.empty()) return otherwise();
  const unsigned length = lengths.front();
  SmallVector<int, 64> leaders;
  SmallVector<Constant*, 64> distances;
  for (unsigned lane = 0; lane < b_.lanes.width; ++lane) {
    leaders.push_back(static_cast<int>(lane - lane % length));
    distances.push_back(b_.getInt32(lane % length * step_));
  }
  Value* expected =
      b_.CreateAdd(b_.CreateShuffleVector(offsets.bytes, leaders), ConstantVector::get(distances));
  return b_.choose(
      b_.all(b_.CreateICmpEQ(offsets.bytes, expected)),
      [&] {
        SmallVector<Value*, 16> starts;
        Value* base = offsets.base(b_);
        for (unsigned lane = 0; lane < b_.lanes.width; lane += length)
          starts.push_back(b_.CreatePtrAdd(base, b_.CreateExtractElement(offsets.bytes, lane)));
        return in_runs(starts);
      },
      [&] { return try_lengths(lengths.drop_front(), offsets, in_runs, otherwise); });
}

Value* LaneRuns::load(function_ref<Value*()> otherwise) const {
  const auto in_runs = [&](Starts starts) {
    const unsigned length = b_.lanes.width / starts.size();
    Type* type = step_ == 0 ? access_.getType() : FixedVectorType::get(access_.getType(), length);
    return concatenateVectors(b_, map_to_vector(starts, [&](Value* start) {
                                LoadInst* run = b_.CreateAlignedLoad(type, start, Align(1));
                                run->setAAMetadata(access_.getAAMetadata());
                                return step_ == 0 ? b_.CreateVectorSplat(length, run) : run;
                              }));
  };
  return emit(in_runs, otherwise);
}

/// Each register takes two loads: one in line with its first lane, and one with its last.
Value* LaneRuns::load_across_rows(function_ref<Value*()> otherwise) const {
  const Offsets offsets = OffsetBuilder(b_, row_.index).of(accessed_address(access_));
  const bool takes_masks = b_.target.can_mask(step_);
  if (!offsets.bytes || (row_.mask && !takes_masks)) return otherwise();
  const unsigned length = std::min(b_.lanes.width, b_.target.lanes());
  SmallVector<int, 64> firsts;
  SmallVector<int, 64> lasts;
  SmallVector<Constant*, 64> distances;
  for (unsigned lane = 0; lane < b_.lanes.width; ++lane) {
    firsts.push_back(static_cast<int>(lane - lane % length));
    lasts.push_back(static_cast<int>(firsts.back() + length - 1));
    distances.push_back(b_.getInt32(lane % length * step_));
  }
  Value* starts = b_.CreateSub(b_.CreateFreeze(offsets.bytes), ConstantVector::get(distances));
  Value* early = b_.CreateShuffleVector(starts, firsts);
  Value* late = b_.CreateShuffleVector(starts, lasts);
  Value* is_early = b_.CreateICmpEQ(starts, early);
  Value* fits = b_.CreateOr(is_early, b_.CreateICmpEQ(starts, late));
  // Both loads then lie between the first lane's element and the last's.
  if (!row_.mask)
    fits = b_.CreateAnd(fits, b_.CreateICmpSLE(early, late));
  else
    fits = b_.CreateOr(fits, b_.CreateNot(row_.mask));

  auto* type = FixedVectorType::get(access_.getType(), length);
  const auto load_from = [&](unsigned lane, Value* due) -> Value* {
    Value* start = b_.CreatePtrAdd(offsets.base(b_), b_.CreateExtractElement(starts, lane));
    Instruction* run = nullptr;
    if (row_.mask)
      run = b_.CreateMaskedLoad(type, start, Align(1), due, Constant::getNullValue(type));
    else
      run = b_.CreateAlignedLoad(type, start, Align(1));
    run->setAAMetadata(access_.getAAMetadata());
    return run;
  };
  const auto in_two_runs = [&] {
    SmallVector<Value*> parts;
    for (unsigned first = 0; first < b_.lanes.width; first += length) {
      const auto part = [&](Value* lanes) {
        return b_.CreateShuffleVector(lanes, createSequentialMask(first, length, 0));
      };
      Value* on = part(row_.mask ? row_.mask : b_.full_mask());
      Value* comes_early = part(is_early);
      Value* head = load_from(first, b_.CreateAnd(comes_early, on));
      parts.push_back(b_.CreateSelect(
          comes_early, head, load_from(first + length - 1, b_.CreateAnd(b_.CreateNot(comes_early), on))));
    }
    return parts.size() == 1 ? parts.front() : concatenateVectors(b_, parts);
  };
  return b_.choose(b_.all(fits), in_two_runs, otherwise);
}

void LaneRuns::store(Value* values, function_ref<void()> otherwise) const {
  const auto in_runs = [&](Starts starts) {
    const unsigned length = b_.lanes.width / starts.size();
    for (const auto [index, start] : enumerate(starts)) {
      Value* run = b_.CreateShuffleVector(values, createSequentialMask(index * length, length, 0));
      b_.CreateAlignedStore(run, start, Align(1))->setAAMetadata(access_.getAAMetadata());
    }
    return nullptr;
  };
  emit(in_runs, [&] {
    otherwise();
    return nullptr;
  });
}

}  // namespace kl::cpu
