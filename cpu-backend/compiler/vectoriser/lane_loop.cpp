#include "cpu-backend/compiler/vectoriser/lane_loop.h"

#include "cpu-backend/compiler/ir/access_hints.h"
#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/vectoriser/lane_offsets.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr unsigned unrolled_atomics = 8;

/// A wide value on the stack, where a loop can reach its lanes by index.
class Spill {
public:
  Spill(WideBuilder& b, Type* type) : b_(b), type_(type), components_(component_types(type)) {
    for (Type* component : components_) {
      arrays_.push_back(b.variable(ArrayType::get(padded(component), b.lanes.width)));
      arrays_.back()->setAlignment(Align(b.target.vector_bytes));
      spill_hint.put_on(*arrays_.back());
    }
  }

  void write_all(Value* wide) {
    for (unsigned i = 0; i < arrays_.size(); ++i) {
      Value* vector = is_scalar() ? wide : b_.CreateExtractValue(wide, i);
      b_.CreateAlignedStore(b_.CreateZExt(vector, b_.wide_type(padded(components_[i]))), arrays_[i],
                            arrays_[i]->getAlign());
    }
  }

  Value* read_all() {
    Value* wide = PoisonValue::get(b_.wide_type(type_));
    for (unsigned i = 0; i < arrays_.size(); ++i) {
      Value* vector =
          b_.CreateAlignedLoad(b_.wide_type(padded(components_[i])), arrays_[i], arrays_[i]->getAlign());
      vector = b_.CreateTrunc(vector, b_.wide_type(components_[i]));
      wide = is_scalar() ? vector : b_.CreateInsertValue(wide, vector, i);
    }
    return wide;
  }

  void write(Value* lane, Value* value) {
    for (unsigned i = 0; i < arrays_.size(); ++i) {
      Value* part = is_scalar()           ? value
                    : type_->isVectorTy() ? b_.CreateExtractElement(value, i)
                                          : b_.CreateExtractValue(value, i);
      b_.CreateStore(b_.CreateZExt(part, padded(components_[i])), element(i, lane));
    }
  }

  Value* read(Value* lane) {
    Value* value = PoisonValue::get(type_);
    for (unsigned i = 0; i < arrays_.size(); ++i) {
      Value* part = b_.CreateTrunc(b_.CreateLoad(padded(components_[i]), element(i, lane)), components_[i]);
      value = is_scalar()           ? part
              : type_->isVectorTy() ? b_.CreateInsertElement(value, part, i)
                                    : b_.CreateInsertValue(value, part, i);
    }
    return value;
  }

private:
  bool is_scalar() const { return components_.front() == type_; }

  /// A vector packs odd-sized integers by the bit.
  Type* padded(Type* type) {
    return type->isIntegerTy() ? b_.getIntNTy(std::max<unsigned>(8, PowerOf2Ceil(type->getIntegerBitWidth())))
                               : type;
  }

  Value* element(unsigned component, Value* lane) {
    return b_.CreateInBoundsGEP(padded(components_[component]), arrays_[component],
                                b_.CreateZExt(lane, b_.getInt64Ty()));
  }

  WideBuilder& b_;
  Type* type_;
  SmallVector<Type*, 4> components_;
  SmallVector<AllocaInst*, 1> arrays_;
};

class LaneLoop {
public:
  LaneLoop(WideBuilder& b, const Row& row) : b_(b), row_(row), offset_builder_(b, row.index) {}

  /// Before the loop. An address is taken apart, since its index is narrower than a pointer.
  void prepare(Instruction& instruction) {
    for (Value* operand : instruction.operands()) {
      if (!b_.is_varying(operand) || addresses_.contains(operand)) continue;
      const Offsets split =
          operand == accessed_address(instruction) ? offset_builder_.of(operand) : Offsets{};
      if (split.bytes) {
        addresses_[operand] = split;
        spill(split.bytes, b_.getInt32Ty());
      } else if (isa<GetElementPtrInst, ZExtInst, SExtInst>(operand)) {
        prepare(*cast<Instruction>(operand));
      } else {
        spill(b_.form(operand, row_.index), operand->getType());
      }
    }
  }

  Instruction* copy_for(Instruction& instruction, Value* lane) {
    Instruction* copy = instruction.clone();
    for (Use& operand : copy->operands()) operand = in_lane(operand, lane);
    return b_.Insert(copy);
  }

private:
  void spill(Value* wide, Type* type) {
    if (const auto [entry, is_new] = spills_.try_emplace({wide, type}, b_, type); is_new)
      entry->second.write_all(wide);
  }

  Value* read(Value* wide, Type* type, Value* lane) { return spills_.find({wide, type})->second.read(lane); }

  Value* in_lane(Value* value, Value* lane) {
    if (!b_.is_varying(value)) return b_.in_lane(value, row_.index, lane);
    if (const auto address = addresses_.find(value); address != addresses_.end()) {
      const Offsets& split = address->second;
      Value* shared = b_.CreatePtrAdd(split.root, read(split.bytes, b_.getInt32Ty(), lane));
      return b_.CreatePtrAdd(shared, b_.getInt64(split.constant));
    }
    if (isa<GetElementPtrInst, ZExtInst, SExtInst>(value)) return copy_for(*cast<Instruction>(value), lane);
    return read(b_.form(value, row_.index), value->getType(), lane);
  }

  WideBuilder& b_;
  const Row& row_;
  OffsetBuilder offset_builder_;
  DenseMap<Value*, Offsets> addresses_;
  DenseMap<std::pair<Value*, Type*>, Spill> spills_;  ///< by wide form, and the type of one lane
};

/// Emits `each(lane)` for the lanes that are on. If all are, an iteration serves `unrolled` of them.
void loop_over_lanes(WideBuilder& b, const Row& row, unsigned unrolled, function_ref<void(Value*)> each) {
  // The counter is the next lane when all are on, and otherwise the bits of those that are left.
  Type* counter_type = b.getIntNTy(row.mask ? std::max(32U, b.lanes.width) : 32);
  Value* start = row.mask ? b.CreateZExt(b.mask_bits(row.mask), counter_type) : b.getInt32(0);
  BasicBlock* before = b.GetInsertBlock();
  BasicBlock* body = b.new_block("lane");
  BasicBlock* done = b.new_block("lanes.done");
  b.CreateCondBr(row.may_be_empty ? b.CreateIsNotNull(start) : b.getTrue(), body, done);

  b.SetInsertPoint(body);
  PHINode* counter = b.CreatePHI(counter_type, 2);
  Value* lane = counter;
  if (row.mask)
    lane = b.CreateTrunc(b.CreateBinaryIntrinsic(Intrinsic::cttz, counter, b.getTrue()), b.getInt32Ty());
  each(lane);
  for (unsigned further = 1; !row.mask && further < unrolled; ++further)
    each(b.CreateNUWAdd(lane, b.getInt32(further)));
  Constant* one = ConstantInt::get(counter_type, 1);
  Value* next = row.mask ? b.CreateAnd(counter, b.CreateSub(counter, one))
                         : b.CreateNUWAdd(counter, b.getInt32(unrolled));
  counter->addIncoming(start, before);
  counter->addIncoming(next, body);
  b.CreateCondBr(b.CreateICmpEQ(next, ConstantInt::get(counter_type, row.mask ? 0 : b.lanes.width)), done,
                 body);
  b.SetInsertPoint(done);
}

}  // namespace

Value* emit_lane_loop(WideBuilder& b, Instruction& instruction, const Row& row) {
  LaneLoop loop(b, row);
  loop.prepare(instruction);
  std::optional<Spill> result;
  if (!instruction.use_empty()) result.emplace(b, instruction.getType());
  // The loop itself would cost as much as an atomic that needs no lock.
  const unsigned unrolled = isa<AtomicRMWInst>(instruction) ? std::min(b.lanes.width, unrolled_atomics) : 1;
  loop_over_lanes(b, row, unrolled, [&](Value* lane) {
    Instruction* copy = loop.copy_for(instruction, lane);
    if (result) result->write(lane, copy);
  });
  return result ? result->read_all() : nullptr;
}

void emit_store_loop(WideBuilder& b, ArrayRef<Instruction*> stores, const Row& row) {
  LaneLoop loop(b, row);
  for (Instruction* store : stores) loop.prepare(*store);
  loop_over_lanes(b, row, 1, [&](Value* lane) {
    for (Instruction* store : stores) loop.copy_for(*store, lane);
  });
}

}  // namespace kl::cpu
