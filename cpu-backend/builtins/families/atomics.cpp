// The atomic functions of OpenCL C 1.2 and of C11, and fences. Every scope is as wide as the process.

#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;
using Operation = AtomicRMWInst::BinOp;

// OpenCL C's values for `memory_order_relaxed`, `memory_order_seq_cst` and `memory_scope_work_group`.
constexpr int order_relaxed = 0, order_sequential = 5, scope_work_group = 1;

/// "add" for `atom_add`, `atomic_add` and `atomic_fetch_add_explicit`. Empty if the name is not atomic.
StringRef operation_name(StringRef name) {
  if (!name.consume_front("atomic_") && !name.consume_front("atom_")) return {};
  name.consume_front("fetch_");
  name.consume_back("_explicit");
  return name;
}

/// Writes a C11 operation, whose order follows its `operands` if it names one. Any order but the relaxed one
/// becomes sequential consistency, which on x86 costs no more except in a store.
Value* in_order(const Overload& overload, unsigned operands, function_ref<Value*(AtomicOrdering)> write) {
  const auto sequential = [&] { return write(AtomicOrdering::SequentiallyConsistent); };
  if (overload.function.arg_size() == operands) return sequential();
  Value* relaxed = overload.ir.CreateICmpEQ(overload.arg(operands), overload.ir.getInt32(order_relaxed));
  return overload.branch(relaxed, [&] { return write(AtomicOrdering::Monotonic); }, sequential);
}

Value* modify(const Overload& overload, Operation operation, Value* operand, AtomicOrdering ordering) {
  return overload.ir.CreateAtomicRMW(operation, overload.arg(0), operand, MaybeAlign(), ordering);
}

template <Operation if_signed, Operation if_unsigned = if_signed, Operation if_real = if_signed>
Value* emit_modify(const Overload& overload) {
  const Operation if_integer = overload.is_unsigned() ? if_unsigned : if_signed;
  const Operation operation = overload.result_type()->isFloatingPointTy() ? if_real : if_integer;
  const auto write = [&](AtomicOrdering ordering) {
    return modify(overload, operation, overload.arg(1), ordering);
  };
  const bool c11 = overload.name.contains("_fetch_") || overload.name.contains("_exchange");
  return c11 ? in_order(overload, 2, write) : write(AtomicOrdering::Monotonic);
}

template <Operation operation>
Value* emit_count(const Overload& overload) {
  return modify(overload, operation, ConstantInt::get(overload.result_type(), 1), AtomicOrdering::Monotonic);
}

Value* compare_exchange(const Overload& overload, Value* expected, Value* desired, AtomicOrdering ordering) {
  return overload.ir.CreateAtomicCmpXchg(overload.arg(0), expected, desired, MaybeAlign(), ordering,
                                         ordering);
}

Value* emit_cmpxchg(const Overload& overload) {
  Value* outcome = compare_exchange(overload, overload.arg(1), overload.arg(2), AtomicOrdering::Monotonic);
  return overload.ir.CreateExtractValue(outcome, 0);
}

Value* emit_compare_exchange(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Type* bits = ir.getIntNTy(overload.arg(2)->getType()->getScalarSizeInBits());
  Value* expected = ir.CreateLoad(bits, overload.arg(1));
  Value* desired = ir.CreateBitCast(overload.arg(2), bits);
  return in_order(overload, 3, [&](AtomicOrdering ordering) {
    Value* outcome = compare_exchange(overload, expected, desired, ordering);
    Value* found = ir.CreateExtractValue(outcome, 0);
    Value* exchanged = ir.CreateExtractValue(outcome, 1);
    overload.branch(
        exchanged, [] { return nullptr; }, [&] { return ir.CreateStore(found, overload.arg(1)); });
    return exchanged;
  });
}

Value* emit_atomic_load(const Overload& overload) {
  return in_order(overload, 1, [&](AtomicOrdering ordering) {
    LoadInst* load = overload.ir.CreateLoad(overload.result_type(), overload.arg(0));
    load->setAtomic(ordering);
    return load;
  });
}

Value* store(const Overload& overload, unsigned operands, Value* value) {
  return in_order(overload, operands, [&](AtomicOrdering ordering) {
    overload.ir.CreateStore(value, overload.arg(0))->setAtomic(ordering);
    return nullptr;
  });
}

Value* emit_atomic_store(const Overload& overload) {
  return store(overload, 2, overload.arg(1));
}

Value* emit_init(const Overload& overload) {
  return overload.ir.CreateStore(overload.arg(1), overload.arg(0));
}

Value* emit_flag_clear(const Overload& overload) {
  return store(overload, 1, overload.ir.getInt32(0));
}

Value* emit_flag_test_and_set(const Overload& overload) {
  return in_order(overload, 1, [&](AtomicOrdering ordering) {
    return overload.ir.CreateIsNotNull(modify(overload, Operation::Xchg, overload.ir.getInt32(1), ordering));
  });
}

// Programs use `mem_fence` to publish results to other groups, though it promises less. This fence serves
// them too, and on x86 it is no instruction at all.
Value* emit_fence(const Overload& overload) {
  overload.ir.CreateFence(AtomicOrdering::AcquireRelease);
  return nullptr;
}

/// Both flags suit a pointer to any memory.
Value* emit_fence_flags(const Overload& overload) {
  constexpr int local_and_global = 3;
  return overload.ir.getInt32(local_and_global);
}

Value* emit_work_item_fence(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* sequential = ir.CreateICmpEQ(overload.arg(1), ir.getInt32(order_sequential));
  Value* across_threads = ir.CreateICmpUGT(overload.arg(2), ir.getInt32(scope_work_group));
  return overload.branch(
      ir.CreateAnd(sequential, across_threads),
      [&] {
        ir.CreateFence(AtomicOrdering::SequentiallyConsistent);
        return nullptr;
      },
      [&] { return emit_fence(overload); });
}

}  // namespace

Emitter find_atomic(StringRef name) {
  if (is_contained({"mem_fence", "read_mem_fence", "write_mem_fence"}, name)) return emit_fence;
  if (name == "get_fence") return emit_fence_flags;
  return StringSwitch<Emitter>(operation_name(name))
      .Case("add", emit_modify<Operation::Add, Operation::Add, Operation::FAdd>)
      .Case("sub", emit_modify<Operation::Sub, Operation::Sub, Operation::FSub>)
      .Case("and", emit_modify<Operation::And>)
      .Case("or", emit_modify<Operation::Or>)
      .Case("xor", emit_modify<Operation::Xor>)
      .Case("min", emit_modify<Operation::Min, Operation::UMin, Operation::FMin>)
      .Case("max", emit_modify<Operation::Max, Operation::UMax, Operation::FMax>)
      .Cases({"xchg", "exchange"}, emit_modify<Operation::Xchg>)
      .Case("inc", emit_count<Operation::Add>)
      .Case("dec", emit_count<Operation::Sub>)
      .Case("cmpxchg", emit_cmpxchg)
      .Cases({"compare_exchange_strong", "compare_exchange_weak"}, emit_compare_exchange)
      .Case("load", emit_atomic_load)
      .Case("store", emit_atomic_store)
      .Case("init", emit_init)
      .Case("flag_clear", emit_flag_clear)
      .Case("flag_test_and_set", emit_flag_test_and_set)
      .Case("work_item_fence", emit_work_item_fence)
      .Default(nullptr);
}

}  // namespace kl::cpu
