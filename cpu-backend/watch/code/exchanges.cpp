#include "cpu-backend/watch/code/exchanges.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include "cpu-backend/watch/port.h"

namespace kl::cpu::watch {

using namespace llvm;

Exchange route_through_port(const Draft& draft, Instruction& call) {
  Exchange exchange{.operation = sub_group_operation(call).value()};
  if (exchange.operation == SubGroupOperation::barrier) return exchange;
  Type* type = call.getType();
  exchange.bits = type->getScalarSizeInBits();
  exchange.is_real = type->isFloatingPointTy();
  const bool combines =
      exchange.operation == SubGroupOperation::reduce || exchange.operation == SubGroupOperation::scan;
  if (combines) {
    exchange.combiner = static_cast<Combiner>(cast<ConstantInt>(call.getOperand(1))->getZExtValue());
    const bool exclusive = call.getOperand(2) == ConstantInt::getTrue(call.getContext());
    Constant* neutral = neutral_element(exchange.combiner, type, exclusive);
    exchange.neutral = cast<ConstantInt>(ConstantExpr::getBitCast(
                                             neutral, IntegerType::get(call.getContext(), exchange.bits)))
                           ->getZExtValue();
  }

  IRBuilder<> b(call.getParent()->getSinglePredecessor()->getTerminator());
  const auto bring = [&](Value* value, std::size_t offset) {
    Value* bits = b.CreateBitCast(value, b.getIntNTy(value->getType()->getScalarSizeInBits()));
    b.CreateStore(b.CreateZExt(b.CreateFreeze(bits), b.getInt64Ty()), draft.field(b, offset));
  };
  bring(call.getOperand(0), offsetof(Port, exchanged));
  bring(cast<CallInst>(call).getArgOperand(cast<CallInst>(call).arg_size() - 1),
        offsetof(Port, exchange_operand));
  b.SetInsertPoint(call.getNextNode());
  call.replaceAllUsesWith(b.CreateLoad(type, draft.field(b, offsetof(Port, exchanged))));
  return exchange;
}

void bind_address_spaces(Draft& draft) {
  for (Instruction& call : make_early_inc_range(instructions(draft.function))) {
    if (!is_contained({"__to_global", "__to_local", "__to_private"}, callee_name(call))) continue;
    IRBuilder<> b(&call);
    Value* address = b.CreatePtrToInt(call.getOperand(0), b.getInt64Ty());
    Value* number = b.CreateLShr(address, object_shift);
    const auto wanted = static_cast<AddressSpace>(call.getType()->getPointerAddressSpace());
    // A pointer that was stored before the launch names no object, and leads to global memory.
    Value* fits = wanted == AddressSpace::global ? b.CreateIsNull(number) : b.getFalse();
    for (const auto [index, object] : enumerate(draft.tables.objects))
      if (object.space == wanted)
        fits = b.CreateOr(b.CreateICmpEQ(number, b.getInt64(address_of(index) >> object_shift)), fits);
    call.replaceAllUsesWith(b.CreateIntToPtr(b.CreateSelect(fits, address, b.getInt64(0)), call.getType()));
    call.eraseFromParent();
  }
}

}  // namespace kl::cpu::watch
