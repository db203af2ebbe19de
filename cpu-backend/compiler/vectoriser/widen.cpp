#include "cpu-backend/compiler/vectoriser/widen.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "cpu-backend/builtins/sub_group_call.h"
#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/ir/access_hints.h"
#include "cpu-backend/compiler/ir/inverse_root.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/vectoriser/lane_loop.h"
#include "cpu-backend/compiler/vectoriser/wide_access.h"
#include "cpu-backend/compiler/vectoriser/wide_atomic.h"
#include "cpu-backend/compiler/vectoriser/wide_call.h"
#include "cpu-backend/compiler/vectoriser/wide_division.h"
#include "cpu-backend/compiler/vectoriser/wide_product.h"
#include "cpu-backend/compiler/vectoriser/wide_sub_group.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

class RowWidener {
public:
  RowWidener(WideBuilder& b, Instruction& instruction, const Row& row)
      : b_(b), instruction_(instruction), row_(row) {}

  Value* widen() {
    if (sub_group_operation(instruction_)) return widen_sub_group_call(b_, instruction_, row_.mask);
    if (called_subroutine(instruction_))
      return runs_for_each_item(instruction_) || b_.is_varying(&instruction_)
                 ? emit_wide_call(b_, cast<CallInst>(instruction_), row_.mask)
                 : regular();
    if (is_issued_lane_by_lane(instruction_)) {
      auto* update = dyn_cast<AtomicRMWInst>(&instruction_);
      if (update && !row_.may_be_empty && updates_own_row(*update, b_.shapes))
        return WideAccess(b_, *update, row_).update();
      return update && can_merge_lanes(b_, *update) ? emit_merged_atomic(b_, *update, row_) : lane_loop();
    }
    if (isa<LoadInst, StoreInst>(instruction_)) return access();
    if (!b_.is_varying(&instruction_)) return regular();
    if (instruction_.isIntDivRem()) return division();
    if (Value* half = widen_half_of_product(b_, instruction_, row_.index)) return half;
    if (Value* pair = pair_of_words()) return pair;
    if (auto* call = dyn_cast<CallInst>(&instruction_)) return widen_call(*call);
    if (Value* part = component()) return part;
    const auto is_plain = [](const Value* value) {
      return !value->getType()->isVectorTy() && !value->getType()->isAggregateType();
    };
    return is_plain(&instruction_) && all_of(instruction_.operands(), is_plain) ? varying() : lane_loop();
  }

private:
  Value* form(unsigned operand) { return b_.form(instruction_.getOperand(operand), row_.index); }
  Value* wide(unsigned operand) { return b_.wide(instruction_.getOperand(operand), row_.index); }
  bool is_uniform(unsigned operand) const {
    return b_.shapes.stride(instruction_.getOperand(operand)).is_uniform();
  }
  Value* lane_loop() { return emit_lane_loop(b_, instruction_, row_); }

  Instruction* scalar_copy() {
    Instruction* copy = instruction_.clone();
    for (Use& operand : copy->operands()) operand = b_.form(operand, row_.index);
    return copy;
  }

  /// The first lane's value. That lane may be off, so what was proved of the others need not hold for it.
  Value* regular() {
    const bool steps =
        any_of(instruction_.operands(), [&](Value* v) { return !b_.shapes.stride(v).is_uniform(); });
    if (steps && isa<ZExtInst, SExtInst>(instruction_)) return extended();
    Instruction* copy = scalar_copy();
    if (auto* address = dyn_cast<GetElementPtrInst>(&instruction_); address && steps) {
      for (Use& index : address->indices())
        if (Value* narrow = const_cast<Value*>(b_.shapes.narrow_index(*address, index));
            !b_.shapes.stride(index).is_uniform())
          copy->setOperand(index.getOperandNo(), b_.CreateSExt(b_.form(narrow, row_.index), b_.getInt64Ty()));
    }
    const bool spans_rows = any_of(instruction_.operands(), [&](Value* v) { return b_.row_count(v) > 1; });
    if (steps || spans_rows || row_.may_be_empty) {
      const bool keeps_sign = !row_.mask && isa<OverflowingBinaryOperator>(copy) && copy->hasNoSignedWrap();
      if (const auto* join = dyn_cast<PossiblyDisjointInst>(copy); join && join->isDisjoint()) {
        copy->deleteValue();
        return b_.CreateAdd(form(0), form(1), "", false, !row_.mask);
      }
      copy->dropPoisonGeneratingAnnotations();
      if (keeps_sign) copy->setHasNoSignedWrap();
    }
    if (copy->isIntDivRem() && row_.may_be_empty && !isa<Constant>(form(1)))
      copy->setOperand(1, b_.CreateSelect(b_.any(row_.mask), form(1), ConstantInt::get(copy->getType(), 1)));
    return b_.Insert(copy, instruction_.getName());
  }

  /// Extends the value of a lane that is on, and steps back from there.
  Value* extended() {
    Type* type = instruction_.getType();
    if (!row_.mask) return b_.CreateSExt(form(0), type);
    Value* lane = b_.CreateZExtOrTrunc(
        b_.CreateBinaryIntrinsic(Intrinsic::cttz, b_.mask_bits(row_.mask), b_.getFalse()), b_.getInt32Ty());
    Value* distance =
        b_.CreateNSWMul(lane, ConstantInt::getSigned(b_.getInt32Ty(), b_.shapes.stride(&instruction_).step));
    return b_.CreateSub(b_.CreateSExt(b_.CreateAdd(form(0), distance), type), b_.CreateSExt(distance, type));
  }

  Value* varying() {
    if (isa<PtrToIntInst>(instruction_))
      return b_.CreateZExtOrTrunc(b_.address_bits(wide(0)), b_.wide_type(instruction_.getType()));
    if (const auto* comparison = dyn_cast<ICmpInst>(&instruction_);
        comparison && comparison->getOperand(0)->getType()->isPointerTy())
      return b_.CreateICmp(comparison->getPredicate(), b_.address_bits(wide(0)), b_.address_bits(wide(1)));
    Instruction* copy = instruction_.clone();
    copy->dropUnknownNonDebugMetadata({LLVMContext::MD_fpmath});
    const bool is_address = isa<GetElementPtrInst>(copy);
    bool any_wide = false;
    for (unsigned i = copy->getNumOperands(); i-- > 0;) {
      const bool may_stay = (is_address && (i > 0 || any_wide)) || (isa<SelectInst>(copy) && i == 0);
      copy->setOperand(i, may_stay && is_uniform(i) ? form(i) : wide(i));
      any_wide |= copy->getOperand(i)->getType()->isVectorTy();
    }
    copy->mutateType(b_.wide_type(instruction_.getType()));
    return b_.Insert(copy, instruction_.getName());
  }

  Value* division() {
    if (isa<Constant>(instruction_.getOperand(1)) && !divides_by_word(instruction_, b_.target))
      return varying();
    return emit_wide_division(b_, cast<BinaryOperator>(instruction_), row_);
  }

  /// Two words that make one 64-bit integer, as for the store of a `float2`, only need interleaving.
  Value* pair_of_words() {
    Value* low = nullptr;
    Value* high = nullptr;
    if (!instruction_.getType()->isIntegerTy(64) ||
        !match(&instruction_,
               m_c_Or(m_ZExt(m_Value(low)), m_Shl(m_ZExt(m_Value(high)), m_SpecificInt(32)))) ||
        !low->getType()->isIntegerTy(32) || !high->getType()->isIntegerTy(32))
      return nullptr;
    Value* words = b_.CreateShuffleVector(b_.wide(low, row_.index), b_.wide(high, row_.index),
                                          createInterleaveMask(b_.lanes.width, 2));
    return b_.CreateBitCast(words, b_.wide_type(instruction_.getType()));
  }

  Value* widen_call(CallInst& call) {
    if (is_inverse_root(call)) return create_inverse_root(b_, wide(0));
    const Intrinsic::ID id = call.getIntrinsicID();
    if (!isTriviallyVectorizable(id) || call.getType()->isVectorTy()) return lane_loop();
    SmallVector<Value*> arguments;
    for (unsigned i = 0; i < call.arg_size(); ++i) {
      const bool stays = isVectorIntrinsicWithScalarOpAtArg(id, i, nullptr);
      if (stays && !is_uniform(i)) return lane_loop();
      arguments.push_back(stays ? form(i) : wide(i));
    }
    return b_.CreateIntrinsic(b_.wide_type(call.getType()), id, arguments,
                              isa<FPMathOperator>(call) ? &call : nullptr);
  }

  /// Reads or writes one component of a record or of a struct result.
  Value* component() {
    if (const auto* field = dyn_cast<ExtractValueInst>(&instruction_))
      return b_.CreateExtractValue(wide(0), field->getIndices());
    if (const auto* field = dyn_cast<InsertValueInst>(&instruction_))
      return b_.CreateInsertValue(wide(0), wide(1), field->getIndices());
    if (!isa<ExtractElementInst, InsertElementInst>(instruction_)) return nullptr;
    const auto* index = dyn_cast<ConstantInt>(instruction_.getOperand(instruction_.getNumOperands() - 1));
    if (!index || index->uge(component_types(instruction_.getOperand(0)->getType()).size())) return nullptr;
    if (isa<ExtractElementInst>(instruction_)) return b_.CreateExtractValue(wide(0), index->getZExtValue());
    return b_.CreateInsertValue(wide(0), wide(1), index->getZExtValue());
  }

  Value* access() {
    const bool loads = isa<LoadInst>(instruction_);
    if (is_uniform(loads ? 0 : 1)) return loads ? uniform_load() : uniform_store();
    WideAccess wide_access(b_, instruction_, row_);
    if (prefetch_hint.is_on(instruction_)) wide_access.fetch_ahead();
    if (!loads && wide_access.store_dense_triples()) return nullptr;
    if (!WideAccess::is_regular(instruction_)) return lane_loop();
    if (loads) return wide_access.load();
    wide_access.store();
    return nullptr;
  }

  Value* uniform_load() {
    Instruction* copy = scalar_copy();
    if (row_.may_be_empty) {
      copy->setOperand(0,
                       b_.CreateSelect(b_.any(row_.mask), form(0), b_.harmless_address(form(0)->getType())));
      copy->dropUBImplyingAttrsAndMetadata();
    }
    b_.Insert(copy, instruction_.getName());
    return b_.is_varying(&instruction_) ? b_.splat(copy) : copy;
  }

  /// Of several work-items that store to one place, the last wins.
  Value* uniform_store() {
    if (!is_uniform(0) && component_types(instruction_.getOperand(0)->getType()).size() > 1)
      return lane_loop();
    const auto store = [&] {
      Instruction* copy = scalar_copy();
      if (!is_uniform(0)) copy->setOperand(0, b_.last_on(wide(0), row_.mask));
      b_.Insert(copy);
      return nullptr;
    };
    return row_.may_be_empty ? b_.choose(b_.any(row_.mask), store, [] { return nullptr; }) : store();
  }

  WideBuilder& b_;
  Instruction& instruction_;
  const Row& row_;
};

/// Widens an access whose neighbouring rows, rather than lanes, touch neighbouring words, as in a transpose.
bool widen_across_rows(WideBuilder& b, Instruction& access, const Mask& mask) {
  if (!isa<LoadInst, StoreInst>(access) || runs_for_each_item(access) || !mask.is_full() ||
      b.lanes.rows % 4 != 0)
    return false;
  const Value* address = accessed_address(access);
  const Type* type = getLoadStoreType(&access);
  if (!(type->isFloatTy() || type->isIntegerTy(32)) || !b.shapes.stride(address, 1).is(4) ||
      b.shapes.stride(address).is_uniform() || is_dense(access, b.shapes))
    return false;
  for (unsigned first = 0; first < b.lanes.rows; first += 4) {
    WideAccess rows(b, access, {.index = first});
    if (isa<StoreInst>(access)) {
      rows.store_four_rows();
    } else {
      for (const auto [i, words] : enumerate(rows.load_four_rows())) b.define(&access, first + i, words);
    }
  }
  return true;
}

unsigned rows_needed(const WideBuilder& b, const Instruction& instruction) {
  if (!instruction.getType()->isVoidTy()) return b.row_count(&instruction);
  const bool differs = runs_for_each_item(instruction) ||
                       any_of(instruction.operands(), [&](const Value* v) { return b.row_count(v) > 1; });
  return differs ? b.lanes.rows : 1;
}

}  // namespace

void widen(WideBuilder& b, Instruction& instruction, const Mask& mask) {
  if (widen_across_rows(b, instruction, mask)) return;
  const unsigned count = rows_needed(b, instruction);
  for (unsigned index = 0; index < count; ++index) {
    Row row{.index = index};
    if (!mask.is_full()) {
      row.mask = count == 1 ? b.CreateOr(mask.rows) : mask.rows[index];
      row.may_be_empty = count > 1;
    }
    Value* result = RowWidener(b, instruction, row).widen();
    if (!instruction.getType()->isVoidTy()) b.define(&instruction, index, result);
  }
}

}  // namespace kl::cpu
