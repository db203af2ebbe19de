// The loads of a WideAccess.

#include "cpu-backend/compiler/vectoriser/wide_access.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/launch_layout.h"
#include "cpu-backend/compiler/vectoriser/lane_loop.h"
#include "cpu-backend/compiler/vectoriser/lane_patterns.h"
#include "cpu-backend/compiler/vectoriser/lane_runs.h"
#include "cpu-backend/compiler/vectoriser/transpose.h"

using namespace llvm;

namespace kl::cpu {

Value* WideAccess::load() {
  const Stride stride = b_.shapes.stride(address_);
  if (b_.flat_records.contains(&access_)) {
    Value* parts = PoisonValue::get(b_.wide_type(type_));
    for (unsigned part = 0; part < parts->getType()->getStructNumElements(); ++part) {
      auto [access, first] = flat_part(part);
      parts = b_.CreateInsertValue(parts, access.load_run(first, false), part);
    }
    return parts;
  }
  const auto lane_by_lane = [&] {
    Value* gathered = gather();
    return gathered ? gathered : emit_lane_loop(b_, access_, row_);
  };
  if (stride.is_varying()) {
    if (Value* shuffled = load_pattern(b_, cast<LoadInst>(access_), row_)) return shuffled;
    const auto step = likely_step(address_, b_.shapes);
    if (Value* shuffled = load_in_likely_pattern(lane_by_lane)) return shuffled;
    const LaneRuns runs(b_, access_, row_);
    const auto in_runs = [&] { return runs.load(lane_by_lane); };
    if (runs.cross_rows()) return runs.load_across_rows(lane_by_lane);
    if (step == 0 && runs.may_span_vector())
      return if_stepping(0, [&](Value* first) { return b_.splat(plain_load(type_, first)); }, in_runs);
    if (step == size_ && !is_record() && runs.may_span_vector())
      return if_stepping(size_, [&](Value* first) { return load_run(first, false); }, in_runs);
    if (runs.are_expected()) return in_runs();
    if (step && !is_record() && is_spaced(*step))
      return if_stepping(
          *step, [&](Value* first) { return load_stepping(first, *step, lane_by_lane); }, lane_by_lane);
  } else if (is_spaced(stride.step)) {
    return load_stepping(b_.form(address_, row_.index), stride.step, lane_by_lane);
  }
  // A shuffle costs the same however few of a register's bytes are in use.
  if (size_ == 1 && (b_.target.permutes_bytes || b_.lanes.width >= b_.target.vector_bytes))
    if (const auto table = find_look_up(access_, b_.shapes, b_.target.byte_table_words))
      return look_up(*table, /*by_bytes=*/true);
  if (const auto table = is_record() ? std::nullopt : find_look_up(access_, b_.shapes, b_.target.table_words))
    return look_up(*table, /*by_bytes=*/false);
  if (!is_record() || stride.is_varying())
    b_.context.remarks.add(access_.getDebugLoc(), RemarkKind::gather,
                           is_record() ? "each work-item loads its own record from a scattered address"
                                       : "neighbouring work-items load from scattered addresses");
  return load_scattered();
}

bool WideAccess::is_spaced(std::int64_t step) const {
  if (!is_record() && std::abs(step) == size_) return true;
  return step > 0 && step % size_ == 0 && step <= max_spacing * size_ &&
         step * b_.lanes.width <= static_cast<std::int64_t>(scratch_margin);
}

Value* WideAccess::load_stepping(Value* first, std::int64_t step, function_ref<Value*()> otherwise) {
  if (!is_record() && std::abs(step) == size_) return load_run(first, step < 0);
  const auto unmasked = [&] { return is_record() ? load_each(nullptr) : load_spaced(first, step / size_); };
  return if_readable(first, step * b_.lanes.width, unmasked, otherwise);
}

Value* WideAccess::load_run(Value* first, bool backwards) {
  Type* type = b_.wide_type(type_);
  if (backwards) first = b_.CreatePtrAdd(first, b_.getInt64(-size_ * (b_.lanes.width - 1)));
  const auto ordered = [&](Value* vector) { return backwards ? b_.CreateVectorReverse(vector) : vector; };
  const auto unmasked = [&] { return ordered(plain_load(type, first)); };
  if (!row_.mask || may_overrun()) return unmasked();
  if (!b_.target.can_mask(size_))
    return if_readable(first, size_ * b_.lanes.width, unmasked,
                       [&] { return emit_lane_loop(b_, access_, row_); });
  return ordered(
      tagged(b_.CreateMaskedLoad(type, first, Align(1), ordered(row_.mask), Constant::getNullValue(type))));
}

/// Loads whole vectors, gaps and all. The last is moved back so that it ends with the last lane's element.
Value* WideAccess::load_spaced(Value* first, unsigned spacing) {
  const unsigned width = b_.lanes.width;
  if (size_ < 4 && spacing != 3) return load_narrow_spaced(first, spacing);
  const unsigned last = (spacing - 1) * width;
  SmallVector<Value*> vectors;
  for (unsigned start = 0; start <= last; start += width)
    vectors.push_back(
        plain_load(b_.wide_type(type_),
                   b_.CreateConstGEP1_64(type_, first, start == last ? last - (spacing - 1) : start)));
  SmallVector<int, 64> picks;
  for (unsigned at = 0; at < width * spacing; at += spacing)
    picks.push_back(at < last ? at : at + spacing - 1);
  return b_.CreateShuffleVector(concatenateVectors(b_, vectors), picks);
}

/// Cuts each element out of an integer as long as the step, since LLVM would shuffle bytes one by one.
Value* WideAccess::load_narrow_spaced(Value* first, unsigned spacing) {
  const unsigned half = b_.lanes.width / 2;
  const std::int64_t step = spacing * size_;
  const std::int64_t gap = step - size_;
  Type* type = FixedVectorType::get(b_.getIntNTy(8 * step), half);
  Value* low = plain_load(type, first);
  Value* high =
      b_.CreateLShr(plain_load(type, b_.CreatePtrAdd(first, b_.getInt64(half * step - gap))), 8 * gap);
  Value* bits = b_.CreateTrunc(concatenateVectors(b_, {low, high}), b_.wide_type(b_.getIntNTy(8 * size_)));
  return b_.CreateBitCast(bits, b_.wide_type(type_));
}

/// Where the lanes repeat or swap neighbouring elements, loads those and shuffles them. Null elsewhere.
Value* WideAccess::load_in_likely_pattern(function_ref<Value*()> otherwise) {
  const unsigned width = b_.lanes.width;
  if (is_record() || row_.may_be_empty) return nullptr;
  const auto pattern = find_lane_pattern(address_, b_.shapes);
  if (!pattern) return nullptr;
  const auto distances =
      map_to_vector<64>(pattern->places, [&](std::int64_t place) { return place - pattern->places.front(); });
  const auto [least, most] = std::ranges::minmax(distances);
  const std::int64_t count = (most - least) / size_ + 1;
  const bool is_run = count == width && is_sorted(distances);
  if (count == 1 || count > max_spacing * width || is_run ||
      any_of(distances, [&](std::int64_t distance) { return distance % size_ != 0; }))
    return nullptr;
  const Offsets split = offsets();
  if (!split.bytes) return nullptr;

  SmallVector<Constant*, 64> expected;
  SmallVector<int, 64> picks;
  for (const std::int64_t distance : distances) {
    expected.push_back(ConstantInt::getSigned(b_.getInt32Ty(), distance));
    picks.push_back(static_cast<int>((distance - least) / size_));
  }
  Value* bytes = b_.CreateFreeze(split.bytes);
  Value* first = b_.CreateExtractElement(bytes, std::uint64_t{0});
  Value* holds = b_.all(b_.CreateICmpEQ(b_.CreateSub(bytes, ConstantVector::get(expected)), b_.splat(first)));
  Value* start = b_.CreatePtrAdd(b_.CreatePtrAdd(split.base(b_), first), b_.getInt64(least));
  const auto shuffled = [&] {
    return b_.CreateShuffleVector(plain_load(FixedVectorType::get(type_, count), start), picks);
  };
  return b_.choose(holds, [&] { return if_readable(start, count * size_, shuffled, otherwise); }, otherwise);
}

/// Reads the whole table into registers, where that cannot fault, and permutes them.
Value* WideAccess::look_up(const LookUp& table, bool by_bytes) {
  constexpr unsigned word = 4;
  auto* start = const_cast<Value*>(table.address->getPointerOperand());
  Value* first = b_.form(start, row_.index);
  const std::uint64_t bytes = alignTo(table.bytes, b_.target.vector_bytes);
  const auto permute = [&] {
    SmallVector<Value*, 16> registers;
    Type* type = by_bytes ? FixedVectorType::get(b_.getInt8Ty(),
                                                 b_.target.permutes_bytes ? b_.target.vector_bytes : 16)
                          : FixedVectorType::get(b_.getInt32Ty(), b_.target.lanes());
    for (std::uint64_t offset = 0; offset < bytes; offset += access_.getDataLayout().getTypeStoreSize(type))
      registers.push_back(plain_load(type, b_.CreatePtrAdd(first, b_.getInt64(offset))));
    Type* words = b_.wide_type(b_.getInt32Ty());
    const std::uint64_t stride =
        access_.getDataLayout().getTypeAllocSize(table.address->getSourceElementType());
    Value* offsets = b_.CreateMul(b_.CreateTrunc(b_.wide(table.address->getOperand(1), row_.index), words),
                                  ConstantInt::get(words, stride));
    if (by_bytes)
      return b_.context.target.look_up_bytes(b_, registers, b_.CreateTrunc(offsets, b_.wide_type(type_)));
    Value* found = b_.context.target.look_up(b_, registers, b_.CreateLShr(offsets, 2));
    if (size_ < word) found = b_.CreateLShr(found, b_.CreateShl(b_.CreateAnd(offsets, word - 1), 3));
    return b_.CreateBitCast(b_.CreateTrunc(found, b_.wide_type(b_.getIntNTy(8 * size_))),
                            b_.wide_type(type_));
  };
  auto* variable = dyn_cast<GlobalVariable>(start);
  if (variable && variable->hasDefinitiveInitializer() &&
      access_.getDataLayout().getTypeAllocSize(variable->getValueType()) >= bytes)
    return permute();
  if (may_overrun() && bytes <= scratch_margin) return permute();
  return if_in_one_page(first, static_cast<std::int64_t>(bytes), permute,
                        [&] { return emit_lane_loop(b_, access_, row_); });
}

Value* WideAccess::load_scattered() {
  const bool gathers_pay =
      row_.mask || b_.target.quick_gathers || (size_ >= 4 && !is_affine(address_, b_.shapes));
  Value* gathered = gathers_pay ? gather() : nullptr;
  return gathered ? gathered : load_each(row_.mask);
}

Value* WideAccess::gather() {
  if (is_record() || !b_.target.gathers) return nullptr;
  Type* type = b_.wide_type(type_);
  if (size_ >= 4)
    return tagged(
        b_.CreateMaskedGather(type, lane_pointers(), Align(1), row_.mask, Constant::getNullValue(type)));
  const Offsets split = getLoadStoreAlignment(&access_) >= size_ ? offsets() : Offsets{};
  return split.bytes ? gather_from_words(split) : nullptr;
}

/// No instruction gathers less than a word, but the aligned word round an element is on the same page.
Value* WideAccess::gather_from_words(const Offsets& split) {
  constexpr int word = 4;
  Type* words = b_.wide_type(b_.getInt32Ty());
  Value* base = split.base(b_);
  Value* skew = b_.CreateAnd(b_.CreatePtrToInt(base, b_.getInt64Ty()), word - 1);
  Value* bytes = b_.CreateAdd(split.bytes, b_.splat(b_.CreateTrunc(skew, b_.getInt32Ty())));
  Value* places = b_.CreateGEP(b_.getInt32Ty(), b_.CreatePtrAdd(base, b_.CreateNeg(skew)),
                               b_.CreateSExt(b_.CreateAShr(bytes, 2), b_.wide_type(b_.getInt64Ty())));
  Value* found = b_.CreateFreeze(
      tagged(b_.CreateMaskedGather(words, places, Align(word), row_.mask, Constant::getNullValue(words))));
  found = b_.CreateLShr(found, b_.CreateShl(b_.CreateAnd(bytes, word - 1), 3));
  return b_.CreateBitCast(b_.CreateTrunc(found, b_.wide_type(b_.getIntNTy(8 * size_))), b_.wide_type(type_));
}

/// LLVM would put three words together one by one.
Value* WideAccess::load_element(Value* pointer) {
  if (size_ != 12 || !b_.target.masked_words) return plain_load(type_, pointer);
  Constant* three = ConstantVector::get({b_.getTrue(), b_.getTrue(), b_.getTrue(), b_.getFalse()});
  Type* padded = FixedVectorType::get(type_->getScalarType(), 4);
  Value* words =
      tagged(b_.CreateMaskedLoad(padded, pointer, Align(1), three, Constant::getNullValue(padded)));
  return b_.CreateShuffleVector(words, createSequentialMask(0, 3, 0));
}

Value* WideAccess::load_each(Value* mask) {
  Type* type = b_.wide_type(type_);
  const auto elements =
      map_to_vector(each_pointer(mask), [&](Value* pointer) { return load_element(pointer); });
  Value* result = PoisonValue::get(type);
  if (is_record()) {
    for (const auto [index, word] : enumerate(records_to_words(b_, elements)))
      result = b_.CreateInsertValue(result, word, index);
  } else {
    for (const auto [lane, element] : enumerate(elements))
      result = b_.CreateInsertElement(result, element, lane);
  }
  return result;
}

SmallVector<Value*, 4> WideAccess::load_four_rows() {
  Type* record = FixedVectorType::get(type_, 4);
  return records_to_words(
      b_, map_to_vector(each_pointer(nullptr), [&](Value* pointer) { return plain_load(record, pointer); }));
}

}  // namespace kl::cpu
