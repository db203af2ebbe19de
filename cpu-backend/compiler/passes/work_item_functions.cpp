#include "cpu-backend/compiler/passes/work_item_functions.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include "cpu-backend/builtins/mangled_name.h"
#include "cpu-backend/compiler/ir/work_item.h"

namespace kl::cpu {
namespace {

using namespace llvm;

class WorkItemFunctions {
public:
  WorkItemFunctions(WorkItem& stage, const LaunchContext& context)
      : stage_(stage),
        facts_(context.facts),
        sub_group_(sub_group_size(context.kernel, context.options)),
        bundle_(context.bundle),
        joined_(context.joined),
        b_(context.llvm_context) {}

  void lower(CallInst& call) {
    const auto parsed = parse_mangled_name(call.getCalledOperand()->getName());
    if (!parsed) return;
    b_.SetInsertPoint(&call);
    if (parsed->name == "barrier") {
      b_.CreateCall(declare_stop(*stage_.module, barrier_name));
    } else if (Value* result = call.arg_empty() ? scalar(parsed->name)
                                                : by_dimension(parsed->name, call.getArgOperand(0))) {
      call.replaceAllUsesWith(result);
    } else {
      return;
    }
    call.eraseFromParent();
  }

private:
  using Query = Value* (WorkItemFunctions::*)(unsigned);

  Value* scalar(StringRef name) {
    if (name == "get_work_dim") return parameter(*stage_.function, Param::work_dim);
    if (name == "get_max_sub_group_size") return b_.getInt32(sub_group_);
    if (name == "get_sub_group_id") return b_.CreateLShr(linear_id(), Log2_32(sub_group_));
    return name == "get_sub_group_local_id" ? b_.CreateAnd(linear_id(), sub_group_ - 1) : nullptr;
  }

  Value* by_dimension(StringRef name, Value* dimension) {
    const Query query = StringSwitch<Query>(name)
                            .Case("get_global_id", &WorkItemFunctions::global_id)
                            .Case("get_global_size", &WorkItemFunctions::global_size)
                            .Case("get_global_offset", &WorkItemFunctions::global_offset)
                            .Case("get_local_id", &WorkItemFunctions::local_id)
                            .Case("get_local_size", &WorkItemFunctions::local_size)
                            .Case("get_enqueued_local_size", &WorkItemFunctions::enqueued_size)
                            .Case("get_group_id", &WorkItemFunctions::group_id)
                            .Case("get_num_groups", &WorkItemFunctions::group_count)
                            .Default(nullptr);
    if (!query) return nullptr;
    stage_.needs_local_size |= !name.contains("global");
    // Beyond the third dimension, sizes are 1 and ids are 0.
    Value* result = b_.getInt64(name.ends_with("_size") || name.ends_with("_groups"));
    for (unsigned d = 0; d < 3; ++d) {
      Value* chosen = b_.CreateICmpEQ(dimension, b_.getInt32(d));
      if (chosen == b_.getFalse()) continue;
      Value* along = (this->*query)(d);
      result = chosen == b_.getTrue() ? along : b_.CreateSelect(chosen, along, result);
    }
    return result;
  }

  /// Whether one coordinate of the position is the linear local id.
  bool is_linear() const { return stage_.flat || bundle_ != 0 || joined_; }
  Value* id(Param param, unsigned d) const { return parameter(*stage_.function, param, d); }
  Value* widen(Value* id) { return b_.CreateZExt(id, b_.getInt64Ty(), "", true); }
  Value* narrow(Value* id) { return b_.CreateTrunc(id, b_.getInt32Ty(), "", true, true); }

  Value* global_size(unsigned d) {
    Value* size = facts_.global[d] ? b_.getInt64(*facts_.global[d]) : widen(id(Param::global_size, d));
    return joined_ ? b_.CreateNUWMul(size, enqueued_size(d)) : size;
  }
  Value* global_offset(unsigned d) {
    return facts_.zero_offset ? b_.getInt64(0) : widen(id(Param::global_offset, d));
  }
  Value* enqueued_size(unsigned d) { return b_.getInt64(joined_.value_or(facts_.local)[d]); }
  Value* group_start(unsigned d) { return b_.CreateNUWMul(group_id(d), enqueued_size(d)); }

  Value* global_id(unsigned d) {
    Value* index = id(Param::global_index, d);
    if (is_linear()) index = b_.CreateTrunc(b_.CreateNUWAdd(group_start(d), local_id(d)), index->getType());
    if (facts_.global[d] == 1 && !joined_) index = Constant::getNullValue(index->getType());
    return widen(facts_.zero_offset
                     ? index
                     : b_.CreateAdd(index, id(Param::global_offset, d), "", true, facts_.narrow_ids));
  }

  Value* group_id(unsigned d) {
    if (facts_.global[d] && *facts_.global[d] <= facts_.local[d]) return b_.getInt64(0);
    if (d == 0 && bundle_ != 0) {
      Value* bundle = id(Param::group_id, 0);
      Value* first = b_.CreateMul(bundle, ConstantInt::get(bundle->getType(), bundle_), "", true, true);
      return widen(
          b_.CreateAdd(first, b_.CreateZExt(id(Param::position, 0), first->getType()), "", true, true));
    }
    return widen(
        id(joined_ || (facts_.local[d] == 1 && !is_linear()) ? Param::global_index : Param::group_id, d));
  }

  Value* group_count(unsigned d) {
    Value* whole = b_.CreateUDiv(global_size(d), enqueued_size(d));
    return facts_.remainders[d] ? b_.CreateAdd(whole, b_.getInt64(1)) : whole;
  }

  Value* local_size(unsigned d) {
    if (!facts_.remainders[d]) return enqueued_size(d);
    return b_.CreateBinaryIntrinsic(Intrinsic::umin, b_.CreateSub(global_size(d), group_start(d)),
                                    enqueued_size(d));
  }

  Value* local_id(unsigned d) {
    if (enqueued_size(d) == b_.getInt64(1)) return b_.getInt64(0);
    if (!is_linear()) return widen(id(Param::position, d));
    Value* rest = linear_id();
    for (unsigned inner = 0; inner < d; ++inner) rest = b_.CreateUDiv(rest, narrow(local_size(inner)));
    return widen(b_.CreateURem(rest, narrow(local_size(d))));
  }

  Value* linear_id() {
    stage_.needs_local_size = true;
    if (is_linear()) return id(Param::position, bundle_ != 0 ? 1 : 0);
    Value* linear = b_.getInt32(0);
    for (unsigned d = 3; d-- > 0;)
      linear = b_.CreateNSWAdd(b_.CreateNSWMul(linear, narrow(local_size(d))), narrow(local_id(d)));
    return linear;
  }

  WorkItem& stage_;
  const Specialisation& facts_;
  unsigned sub_group_;
  unsigned bundle_;
  std::optional<Extent> joined_;
  IRBuilder<> b_;
};

}  // namespace

void lower_work_item_functions(WorkItem& stage, const LaunchContext& context) {
  WorkItemFunctions functions(stage, context);
  for (Instruction& instruction : make_early_inc_range(instructions(stage.function)))
    if (auto* call = dyn_cast<CallInst>(&instruction)) functions.lower(*call);
}

}  // namespace kl::cpu
