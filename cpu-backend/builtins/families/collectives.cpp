// The functions that pass values between the work-items of a sub-group or a work-group.

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>
#include "cpu-backend/builtins/families/family.h"
#include "cpu-backend/builtins/sub_group_call.h"

namespace kl::cpu {
namespace {

using namespace llvm;
using enum SubGroupOperation;

constexpr unsigned local_space = 3;
/// The sub-groups of the smallest size in the largest work-group, and one more for their total.
constexpr unsigned exchange_slots = 4096 / 8 + 1;

Value* query(const Overload& overload, StringRef symbol) {
  return overload.call(symbol, overload.ir.getInt32Ty(), {});
}
Value* own_lane(const Overload& overload) {
  return query(overload, "_Z22get_sub_group_local_idv");
}
Value* lane_count_of(const Overload& overload) {
  return query(overload, "_Z22get_max_sub_group_sizev");
}

Value* votes(IRBuilder<>& ir, Value* vote) {
  return create_sub_group_call(ir, ballot, {vote});
}

Value* first_lane(IRBuilder<>& ir) {
  return ir.CreateTrunc(ir.CreateBinaryIntrinsic(Intrinsic::cttz, votes(ir, ir.getTrue()), ir.getFalse()),
                        ir.getInt32Ty());
}

/// The `value` that `lane` has. It travels in words.
Value* read_lane(IRBuilder<>& ir, Value* value, Value* lane) {
  Type* type = value->getType();
  if (type->isVectorTy()) {
    Value* result = PoisonValue::get(type);
    for (unsigned i = 0; i < lane_count(type); ++i)
      result = ir.CreateInsertElement(result, read_lane(ir, ir.CreateExtractElement(value, i), lane), i);
    return result;
  }
  Value* bits = ir.CreateBitCast(value, ir.getIntNTy(type->getScalarSizeInBits()));
  const auto move_word = [&](Value* word) {
    Value* moved = create_sub_group_call(ir, shuffle, {ir.CreateZExtOrTrunc(word, ir.getInt32Ty()), lane});
    return ir.CreateZExtOrTrunc(moved, bits->getType());
  };
  Value* result = move_word(bits);
  if (type->getScalarSizeInBits() == 64)
    result = ir.CreateOr(result, ir.CreateShl(move_word(ir.CreateLShr(bits, 32)), 32));
  return ir.CreateBitCast(result, type);
}

Value* emit_sub_group_shuffle(const Overload& overload) {
  return read_lane(overload.ir, overload.arg(0), overload.arg(1));
}

template <Instruction::BinaryOps relation>
Value* emit_relative_shuffle(const Overload& overload) {
  return read_lane(overload.ir, overload.arg(0),
                   overload.ir.CreateBinOp(relation, own_lane(overload), overload.arg(1)));
}

/// Intel's shuffles up and down go on into a second value, which stands for the neighbouring sub-group.
template <bool up>
Value* emit_spanning_shuffle(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* lane = ir.CreateBinOp(up ? Instruction::Sub : Instruction::Add, own_lane(overload), overload.arg(2));
  Value* inside = read_lane(ir, overload.arg(up ? 1 : 0), lane);
  Value* beyond = read_lane(ir, overload.arg(up ? 0 : 1), lane);
  return ir.CreateSelect(ir.CreateICmpULT(lane, lane_count_of(overload)), inside, beyond);
}

Value* emit_clustered_rotate(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* own = own_lane(overload);
  Value* within =
      ir.CreateAnd(ir.CreateAdd(own, overload.arg(1)), ir.CreateSub(overload.arg(2), ir.getInt32(1)));
  return read_lane(ir, overload.arg(0),
                   ir.CreateOr(ir.CreateAnd(own, ir.CreateNeg(overload.arg(2))), within));
}

Value* emit_broadcast_first(const Overload& overload) {
  return read_lane(overload.ir, overload.arg(0), first_lane(overload.ir));
}

Value* as_result(const Overload& overload, Value* truth) {
  return overload.ir.CreateZExt(truth, overload.result_type());
}

Value* emit_elect(const Overload& overload) {
  return as_result(overload, overload.ir.CreateICmpEQ(own_lane(overload), first_lane(overload.ir)));
}

Value* emit_any(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  return as_result(overload, ir.CreateIsNotNull(votes(ir, ir.CreateIsNotNull(overload.arg(0)))));
}

Value* emit_all(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  return as_result(overload, ir.CreateIsNull(votes(ir, ir.CreateIsNull(overload.arg(0)))));
}

Value* emit_all_equal(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* own = overload.arg(0);
  Value* differs = ir.CreateCmp(own->getType()->isFPOrFPVectorTy() ? CmpInst::FCMP_UNE : CmpInst::ICMP_NE,
                                own, emit_broadcast_first(overload));
  if (differs->getType()->isVectorTy()) differs = ir.CreateOrReduce(differs);
  return as_result(overload, ir.CreateIsNull(votes(ir, differs)));
}

Value* emit_ballot(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* bits = votes(ir, ir.CreateIsNotNull(overload.arg(0)));
  Value* words = Constant::getNullValue(overload.result_type());
  for (const unsigned word : {0, 1})
    words = ir.CreateInsertElement(words, ir.CreateTrunc(ir.CreateLShr(bits, 32ULL * word), ir.getInt32Ty()),
                                   word);
  return words;
}

Value* emit_sub_group_barrier(const Overload& overload) {
  return create_sub_group_call(overload.ir, barrier, {});
}

/// A reduction or a scan, as its name describes it.
class Collective {
public:
  explicit Collective(const Overload& overload)
      : overload_(overload), ir_(overload.ir), value_(overload.arg(0)) {
    const StringRef name = overload.name;
    is_logical_ = name.contains("_logical_") || name.ends_with("_all") || name.ends_with("_any");
    scans_ = name.contains("_scan_");
    exclusive_ = name.contains("_exclusive_");
    combiner_ = StringSwitch<Combiner>(name.rsplit('_').second)
                    .Case("add", Combiner::add)
                    .Case("mul", Combiner::multiply)
                    .Case("min", overload.is_unsigned() ? Combiner::unsigned_min : Combiner::min)
                    .Case("max", overload.is_unsigned() ? Combiner::unsigned_max : Combiner::max)
                    .Cases({"and", "all"}, Combiner::bit_and)
                    .Cases({"or", "any"}, Combiner::bit_or)
                    .Default(Combiner::bit_xor);
    if (value_->getType()->isVectorTy()) overload.unsupported();
    if (is_logical_) value_ = ir_.CreateZExt(ir_.CreateIsNotNull(value_), value_->getType());
  }

  Value* in_sub_group() const {
    if (scans_) return finish(scan_lanes());
    return finish(reduce_lanes(overload_.function.arg_size() > 1 ? overload_.arg(1)
                                                                 : ir_.getInt32(max_sub_group_size)));
  }

  /// Each sub-group leaves its total, and the first work-item scans those. There are two arrays, so that the
  /// next collective can begin before everyone has read this one's result.
  Value* in_work_group() const {
    Value* own = query(overload_, "_Z16get_sub_group_idv");
    Value* count = query(overload_, "_Z18get_num_sub_groupsv");
    Value* total = reduce_lanes(ir_.getInt32(max_sub_group_size));
    only_if(overload_, ir_.CreateIsNull(own_lane(overload_)),
            [&] { ir_.CreateStore(total, slot(totals, own)); });
    wait_for_group(overload_);
    Value* id = overload_.call("_Z19get_local_linear_idv", ir_.getInt64Ty(), {});
    only_if(overload_, ir_.CreateIsNull(id), [&] { scan_totals(count); });
    wait_for_group(overload_);
    Value* before = ir_.CreateLoad(value_->getType(), slot(prefixes, scans_ ? own : count));
    return finish(scans_ ? combine(ir_, combiner_, before, scan_lanes()) : before);
  }

  static Value* work_group_broadcast(const Overload& overload) {
    IRBuilder<>& ir = overload.ir;
    Value* is_source = ir.getTrue();
    for (unsigned d = 0; d + 1 < overload.function.arg_size(); ++d) {
      Value* id = overload.call("_Z12get_local_idj", ir.getInt64Ty(), {ir.getInt32(d)});
      is_source = ir.CreateAnd(is_source, ir.CreateICmpEQ(id, overload.arg(d + 1)));
    }
    Value* place = exchange_array(overload, totals);
    only_if(overload, is_source, [&] { ir.CreateStore(overload.arg(0), place); });
    wait_for_group(overload);
    Value* value = ir.CreateLoad(overload.result_type(), place);
    wait_for_group(overload);
    return value;
  }

private:
  static constexpr const char* totals = "kl.collective.totals";
  static constexpr const char* prefixes = "kl.collective.prefixes";

  static Value* exchange_array(const Overload& overload, StringRef name) {
    Module& module = *overload.function.getParent();
    if (GlobalVariable* known = module.getNamedGlobal(name)) return known;
    Type* type = ArrayType::get(overload.ir.getInt64Ty(), exchange_slots);
    return new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type), name,
                              nullptr, GlobalValue::NotThreadLocal, local_space);
  }

  static void wait_for_group(const Overload& overload) {
    constexpr int local_fence = 1;
    overload.call("_Z7barrierj", overload.ir.getVoidTy(), {overload.ir.getInt32(local_fence)});
  }

  static void only_if(const Overload& overload, Value* condition, function_ref<void()> body) {
    const auto taken = [&] {
      body();
      return nullptr;
    };
    overload.branch(condition, taken, [] { return nullptr; });
  }

  Value* slot(StringRef array, Value* index) const {
    return ir_.CreateInBoundsGEP(ir_.getInt64Ty(), exchange_array(overload_, array),
                                 ir_.CreateZExt(index, ir_.getInt64Ty()));
  }

  void scan_totals(Value* count) const {
    BasicBlock* before = ir_.GetInsertBlock();
    BasicBlock* body = BasicBlock::Create(ir_.getContext(), "total", &overload_.function);
    BasicBlock* done = BasicBlock::Create(ir_.getContext(), "totalled", &overload_.function);
    ir_.CreateBr(body);
    ir_.SetInsertPoint(body);
    PHINode* index = ir_.CreatePHI(ir_.getInt32Ty(), 2);
    PHINode* so_far = ir_.CreatePHI(value_->getType(), 2);
    ir_.CreateStore(so_far, slot(prefixes, index));
    Value* sum = combine(ir_, combiner_, so_far, ir_.CreateLoad(value_->getType(), slot(totals, index)));
    Value* next = ir_.CreateNUWAdd(index, ir_.getInt32(1));
    index->addIncoming(ir_.getInt32(0), before);
    index->addIncoming(next, body);
    so_far->addIncoming(neutral_element(combiner_, value_->getType(), exclusive_), before);
    so_far->addIncoming(sum, body);
    ir_.CreateCondBr(ir_.CreateICmpULT(next, count), body, done);
    ir_.SetInsertPoint(done);
    ir_.CreateStore(sum, slot(prefixes, count));
  }

  Value* combiner() const { return ir_.getInt32(static_cast<unsigned>(combiner_)); }
  Value* reduce_lanes(Value* cluster) const {
    return create_sub_group_call(ir_, reduce, {value_, combiner(), cluster});
  }
  Value* scan_lanes() const {
    return create_sub_group_call(ir_, scan, {value_, combiner(), ir_.getInt1(exclusive_)});
  }
  Value* finish(Value* result) const { return is_logical_ ? ir_.CreateAnd(result, 1) : result; }

  const Overload& overload_;
  IRBuilder<>& ir_;
  Value* value_;
  Combiner combiner_;
  bool is_logical_;
  bool scans_;
  bool exclusive_;
};

bool combines(StringRef name) {
  if (!name.consume_front("reduce_") && !name.consume_front("scan_inclusive_") &&
      !name.consume_front("scan_exclusive_"))
    return false;
  name.consume_front("logical_");
  return is_contained({"add", "mul", "min", "max", "and", "or", "xor"}, name);
}

}  // namespace

Emitter find_collective(StringRef name) {
  if (name.consume_front("work_group_")) {
    if (name == "broadcast") return Collective::work_group_broadcast;
    if (!combines(name) && name != "all" && name != "any") return nullptr;
    return [](const Overload& overload) { return Collective(overload).in_work_group(); };
  }
  if (name == "intel_sub_group_shuffle_up") return emit_spanning_shuffle<true>;
  if (name == "intel_sub_group_shuffle_down") return emit_spanning_shuffle<false>;
  name.consume_front("intel_");
  if (!name.consume_front("sub_group_")) return nullptr;
  if (name == "clustered_rotate") return emit_clustered_rotate;
  // Every operation acts among the lanes that are on, so the forms for uniform control flow are no others.
  if (!name.consume_front("non_uniform_")) name.consume_front("clustered_");
  if (combines(name)) return [](const Overload& overload) { return Collective(overload).in_sub_group(); };
  return StringSwitch<Emitter>(name)
      .Cases({"shuffle", "broadcast"}, emit_sub_group_shuffle)
      .Case("shuffle_xor", emit_relative_shuffle<Instruction::Xor>)
      .Case("shuffle_up", emit_relative_shuffle<Instruction::Sub>)
      .Cases({"shuffle_down", "rotate"}, emit_relative_shuffle<Instruction::Add>)
      .Case("broadcast_first", emit_broadcast_first)
      .Case("elect", emit_elect)
      .Case("any", emit_any)
      .Case("all", emit_all)
      .Case("all_equal", emit_all_equal)
      .Case("ballot", emit_ballot)
      .Case("barrier", emit_sub_group_barrier)
      .Default(nullptr);
}

}  // namespace kl::cpu
