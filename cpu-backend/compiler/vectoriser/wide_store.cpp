// The stores of a WideAccess.

#include "cpu-backend/compiler/vectoriser/wide_access.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/ir/access_hints.h"
#include "cpu-backend/compiler/vectoriser/lane_loop.h"
#include "cpu-backend/compiler/vectoriser/lane_runs.h"
#include "cpu-backend/compiler/vectoriser/transpose.h"

using namespace llvm;

namespace kl::cpu {

void WideAccess::store() {
  const Stride stride = b_.shapes.stride(address_);
  const auto values = [&] { return b_.wide(access_.getOperand(0), row_.index); };
  if (b_.flat_records.contains(&access_)) {
    for (unsigned part = 0; part < cast<FixedVectorType>(type_)->getNumElements(); ++part) {
      auto [access, first] = flat_part(part);
      access.store_run(first, b_.CreateExtractValue(values(), part), false);
    }
  } else if (!is_record() && !stride.is_varying() && std::abs(stride.step) == size_) {
    store_run(b_.form(address_, row_.index), values(), stride.step < 0);
  } else {
    store_irregular();
  }
}

Value* WideAccess::update() {
  const auto& atomic = cast<AtomicRMWInst>(access_);
  const auto in_one_vector = [&](Value* first) {
    Value* old = load_run(first, false);
    store_run(first,
              buildAtomicRMWValue(atomic.getOperation(), b_, old, b_.wide(access_.getOperand(1), row_.index)),
              false);
    return nullptr;
  };
  if (!b_.is_varying(address_)) return in_one_vector(b_.form(address_, row_.index));
  return if_stepping(size_, in_one_vector, [&] { return emit_lane_loop(b_, access_, row_); });
}

bool WideAccess::store_dense_triples() {
  const auto* triple = dyn_cast<FixedVectorType>(type_);
  if (!triple || triple->getNumElements() != 3 || triple->getScalarSizeInBits() % 8 != 0 ||
      !b_.shapes.stride(address_).is(size_))
    return false;
  if_all_on([&] {
    Value* records = b_.wide(access_.getOperand(0), row_.index);
    const auto fields = map_to_vector(seq(3U), [&](unsigned i) { return b_.CreateExtractValue(records, i); });
    return plain_store(
        b_.CreateShuffleVector(concatenateVectors(b_, fields), createInterleaveMask(b_.lanes.width, 3)),
        b_.form(address_, row_.index));
  });
  return true;
}

void WideAccess::store_irregular() {
  Value* values = b_.wide(access_.getOperand(0), row_.index);
  const LaneRuns runs(b_, access_, row_);
  const auto in_runs = [&] {
    runs.store(values, [&] { store_scattered(); });
    return nullptr;
  };
  if (!is_record() && b_.is_varying(address_) &&
      (runs.cross_rows() || (runs.may_span_vector() && likely_step(address_, b_.shapes) == size_))) {
    const auto whole = [&](Value* first) {
      store_run(first, values, false);
      return nullptr;
    };
    if_stepping(size_, whole, in_runs);
    return;
  }
  if (!runs.are_expected() && !b_.shapes.stride(address_).is(size_)) remark_on_scatter(b_, access_);
  in_runs();
}

/// Only whole cache lines are streamed, since a partly written one has to be fetched after all.
void WideAccess::stream(Value* values, Value* address) {
  constexpr unsigned line = 64;
  const auto plain = [&] { return plain_store(values, address); };
  if (!streaming_hint.is_on(access_) || size_ * b_.lanes.width % line != 0) {
    plain();
    return;
  }
  const auto past_caches = [&] {
    StoreInst* store = b_.CreateAlignedStore(values, address, Align(line));
    store->setMetadata(LLVMContext::MD_nontemporal,
                       MDNode::get(b_.getContext(), ConstantAsMetadata::get(b_.getInt32(1))));
    // Keeps LLVM from merging this with the plain store.
    store->setVolatile(true);
    return tagged(store);
  };
  b_.choose(b_.CreateIsNull(b_.CreateAnd(b_.CreatePtrToInt(address, b_.getInt64Ty()), line - 1)), past_caches,
            plain);
}

void WideAccess::store_run(Value* first, Value* values, bool backwards) {
  if (backwards) first = b_.CreatePtrAdd(first, b_.getInt64(-size_ * (b_.lanes.width - 1)));
  const auto ordered = [&](Value* vector) { return backwards ? b_.CreateVectorReverse(vector) : vector; };
  values = ordered(values);
  const auto unmasked = [&] { return plain_store(values, first); };
  const auto masked = [&] {
    return tagged(b_.CreateMaskedStore(values, first, Align(1), ordered(row_.mask)));
  };
  if (!row_.mask) {
    stream(values, first);
  } else if (b_.target.mask_registers) {
    masked();
  } else if (may_overrun()) {
    // Volatile, or LLVM would make a masked store of this. Untagged, since it may reach into other arrays.
    LoadInst* old = b_.CreateAlignedLoad(values->getType(), first, Align(1), true);
    b_.CreateAlignedStore(b_.CreateSelect(ordered(row_.mask), values, old), first, Align(1));
  } else if (b_.target.can_mask(size_)) {
    // AVX's masked stores are many times slower than plain ones on AMD's processors.
    b_.choose(b_.all(row_.mask), unmasked, masked);
  } else {
    if_all_on(unmasked);
  }
}

void WideAccess::store_scattered() {
  Value* values = b_.wide(access_.getOperand(0), row_.index);
  if (!is_record() && b_.target.mask_registers && size_ >= 4 && (row_.mask || b_.target.quick_gathers)) {
    tagged(b_.CreateMaskedScatter(values, lane_pointers(), Align(1), row_.mask));
  } else if (is_record()) {
    if_all_on([&] {
      SmallVector<Value*, 4> words;
      for (unsigned i = 0; i < values->getType()->getStructNumElements(); ++i)
        words.push_back(b_.CreateExtractValue(values, i));
      store_records(words);
      return nullptr;
    });
  } else if (!row_.mask) {
    for (const auto [lane, pointer] : enumerate(each_pointer(nullptr)))
      plain_store(b_.CreateExtractElement(values, lane), pointer);
  } else {
    emit_lane_loop(b_, access_, row_);
  }
}

void WideAccess::store_records(ArrayRef<Value*> words) {
  const auto records = words_to_records(b_, words);
  for (const auto [lane, pointer] : enumerate(each_pointer(nullptr))) plain_store(records[lane], pointer);
}

void WideAccess::store_four_rows() {
  SmallVector<Value*, 4> words;
  for (unsigned i = 0; i < 4; ++i) words.push_back(b_.wide(access_.getOperand(0), row_.index + i));
  store_records(words);
}

}  // namespace kl::cpu
