#include "cpu-backend/compiler/vectoriser/wide_access.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/ir/access_hints.h"
#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/launch_layout.h"
#include "cpu-backend/compiler/vectoriser/lane_loop.h"

using namespace llvm;

namespace kl::cpu {

WideAccess::WideAccess(WideBuilder& b, Instruction& access, const Row& row)
    : b_(b),
      access_(access),
      row_(row),
      address_(accessed_address(access)),
      type_(isa<StoreInst>(access) ? access.getOperand(0)->getType() : access.getType()),
      size_(access.getDataLayout().getTypeStoreSize(type_)) {}

bool WideAccess::is_regular(const Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const std::uint64_t bits = access.getDataLayout().getTypeSizeInBits(type);
  if (type->isVectorTy())
    return (bits == 128 || bits == 96) && is_contained({32U, 64U}, type->getScalarSizeInBits());
  return !type->isAggregateType() && bits >= 8 && bits <= 64 && isPowerOf2_64(bits);
}

bool WideAccess::is_scatter(const WideBuilder& b, const Instruction& instruction) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  return store && store->isSimple() && !b.flat_records.contains(store) &&
         b.is_varying(store->getPointerOperand()) && !likely_step(store->getPointerOperand(), b.shapes);
}

void WideAccess::remark_on_scatter(const WideBuilder& b, const Instruction& store) {
  b.context.remarks.add(store.getDebugLoc(), RemarkKind::scatter,
                        "neighbouring work-items store to scattered addresses");
}

void WideAccess::fetch_ahead() {
  constexpr std::int64_t line = 64;
  const std::int64_t step = likely_step(address_, b_.shapes).value_or(0);
  if (step <= 0 || step > line / 2) return;
  Value* first = b_.form(address_, row_.index);
  if (b_.is_varying(address_)) {
    const Offsets split = offsets();
    if (!split.bytes) return;
    first = b_.CreatePtrAdd(split.base(b_),
                            b_.CreateExtractElement(b_.CreateFreeze(split.bytes), std::uint64_t{0}));
  }
  const std::int64_t bytes = step * b_.lanes.width;
  const std::int64_t asked = prefetch_hint.number_on(access_);
  const std::int64_t distance = asked != 0 ? asked : std::max(2 * bytes, 4 * line);
  for (std::int64_t offset = 0; offset < bytes; offset += line) {
    Value* ahead = b_.CreatePtrAdd(first, b_.getInt64(distance + offset));
    b_.CreateIntrinsic(
        Intrinsic::prefetch, ahead->getType(),
        {ahead, /*write=*/b_.getInt32(0), /*locality=*/b_.getInt32(3), /*data=*/b_.getInt32(1)});
  }
}

bool WideAccess::may_overrun() const {
  return !row_.may_be_empty && is_thread_owned(*address_, *access_.getFunction());
}

Offsets WideAccess::offsets() {
  return OffsetBuilder(b_, row_.index).of(address_);
}

Value* WideAccess::lane_pointers() {
  const Offsets split = offsets();
  if (!split.bytes) return b_.wide(address_, row_.index);
  return b_.CreatePtrAdd(split.base(b_), b_.CreateSExt(split.bytes, b_.wide_type(b_.getInt64Ty())));
}

SmallVector<Value*, 16> WideAccess::each_pointer(const Offsets& split) {
  Value* base = split.base(b_);
  // Or LLVM would compute a lone extraction's lane apart from the others.
  Value* bytes = b_.CreateFreeze(split.bytes);
  return map_to_vector<16>(seq(b_.lanes.width), [&](unsigned lane) {
    return b_.CreatePtrAdd(base, b_.CreateExtractElement(bytes, lane));
  });
}

/// Lanes that `mask` turns off get the address of some harmless memory.
SmallVector<Value*, 16> WideAccess::each_pointer(Value* mask) {
  const auto each = [&](function_ref<Value*(unsigned)> pointer) {
    return map_to_vector<16>(seq(b_.lanes.width), pointer);
  };
  if (!mask && is_affine(address_, b_.shapes))
    return each([&](unsigned lane) { return b_.in_lane(address_, row_.index, b_.getInt32(lane)); });
  if (Offsets split = row_.may_be_empty && mask ? Offsets{} : offsets(); split.bytes) {
    if (mask) {
      const bool base_is_readable =
          may_overrun() && std::abs(split.constant) + size_ <= static_cast<std::int64_t>(scratch_margin);
      split.bytes = b_.CreateSelect(mask, split.bytes,
                                    base_is_readable ? Constant::getNullValue(split.bytes->getType())
                                                     : b_.splat(b_.first_on(split.bytes, mask)));
    }
    return each_pointer(split);
  }
  Value* all = b_.wide(address_, row_.index);
  if (mask) all = b_.CreateSelect(mask, all, b_.splat(b_.harmless_address(address_->getType())));
  return each([&](unsigned lane) { return b_.CreateExtractElement(all, lane); });
}

Value* WideAccess::if_stepping(std::int64_t step, function_ref<Value*(Value*)> regular,
                               function_ref<Value*()> irregular) {
  const Offsets split = offsets();
  Value* bytes = split.bytes;
  Value* places = b_.CreateFreeze(
      bytes ? bytes : b_.CreatePtrToInt(b_.wide(address_, row_.index), b_.wide_type(b_.getInt64Ty())));
  Value* first = b_.CreateExtractElement(places, std::uint64_t{0});
  Value* matches = b_.CreateICmpEQ(b_.CreateSub(places, b_.steps(first->getType(), step)), b_.splat(first));
  if (row_.mask) matches = b_.CreateOr(matches, b_.CreateNot(row_.mask));
  Value* holds = b_.all(matches);
  if (row_.may_be_empty) holds = b_.CreateAnd(holds, b_.any(row_.mask));
  return b_.choose(
      holds,
      [&] {
        return regular(bytes ? b_.CreatePtrAdd(split.base(b_), first)
                             : b_.CreateIntToPtr(first, address_->getType()));
      },
      irregular);
}

Value* WideAccess::if_all_on(function_ref<Value*()> unmasked) {
  if (!row_.mask) return unmasked();
  return b_.choose(b_.all(row_.mask), unmasked, [&] { return emit_lane_loop(b_, access_, row_); });
}

Value* WideAccess::if_readable(Value* first, std::int64_t bytes, function_ref<Value*()> unmasked,
                               function_ref<Value*()> otherwise) {
  if (!row_.mask || (may_overrun() && bytes <= static_cast<std::int64_t>(scratch_margin))) return unmasked();
  return if_in_one_page(first, bytes, unmasked, otherwise);
}

/// A page that holds an element of a lane at work can be read throughout.
Value* WideAccess::if_in_one_page(Value* first, std::int64_t bytes, function_ref<Value*()> unmasked,
                                  function_ref<Value*()> otherwise) {
  constexpr std::int64_t page = 4096;
  Value* in_page = b_.CreateAnd(b_.CreatePtrToInt(first, b_.getInt64Ty()), page - 1);
  Value* safe = b_.CreateICmpULE(in_page, b_.getInt64(page - bytes));
  return b_.choose(row_.may_be_empty ? b_.CreateLogicalAnd(b_.any(row_.mask), safe) : safe, unmasked,
                   otherwise);
}

std::pair<WideAccess, Value*> WideAccess::flat_part(unsigned part) const {
  const unsigned words = cast<FixedVectorType>(type_)->getNumElements();
  WideAccess access = *this;
  access.type_ = type_->getScalarType();
  access.size_ = size_ / words;
  if (row_.mask)
    access.row_.mask =
        b_.CreateShuffleVector(row_.mask, ArrayRef<int>(createReplicatedMask(words, b_.lanes.width))
                                              .slice(part * b_.lanes.width, b_.lanes.width));
  return {access, b_.CreateConstGEP1_64(access.type_, b_.form(address_, row_.index), part * b_.lanes.width)};
}

Value* WideAccess::tagged(Instruction* access) {
  access->setAAMetadata(access_.getAAMetadata());
  return access->getType()->isVoidTy() ? nullptr : access;
}

Value* WideAccess::plain_load(Type* type, Value* address) {
  return tagged(b_.CreateAlignedLoad(type, address, Align(1)));
}

Value* WideAccess::plain_store(Value* value, Value* address) {
  return tagged(b_.CreateAlignedStore(value, address, Align(1)));
}

}  // namespace kl::cpu
