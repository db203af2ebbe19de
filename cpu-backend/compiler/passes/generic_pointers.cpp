#include "cpu-backend/compiler/passes/generic_pointers.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace kl::cpu {
namespace {

using namespace llvm;

constexpr auto generic_space = static_cast<unsigned>(AddressSpace::generic);

bool is_generic(const Value* value) {
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == generic_space;
}

Value* bound(IRBuilder<>& b, ScratchBound which) {
  FunctionCallee callee = b.GetInsertBlock()->getModule()->getOrInsertFunction(
      scratch_bound_name, b.getInt64Ty(), b.getInt32Ty());
  auto* function = cast<Function>(callee.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return b.CreateCall(callee, {b.getInt32(static_cast<unsigned>(which))});
}

Value* points_into(IRBuilder<>& b, Value* pointer, unsigned space) {
  const Value* object = getUnderlyingObject(pointer, 0);
  if (!is_generic(object)) return b.getInt1(object->getType()->getPointerAddressSpace() == space);
  Value* address = b.CreatePtrToInt(pointer, b.getInt64Ty());
  const auto lies_between = [&](ScratchBound first, ScratchBound last) {
    Value* start = bound(b, first);
    return b.CreateICmpULE(b.CreateSub(address, start), b.CreateSub(bound(b, last), start));
  };
  Value* in_scratch = lies_between(ScratchBound::begin, ScratchBound::end);
  if (space == static_cast<unsigned>(AddressSpace::global)) return b.CreateNot(in_scratch);
  Value* start = bound(b, ScratchBound::private_begin);
  Value* is_private =
      b.CreateICmpULT(b.CreateSub(address, start), b.CreateSub(bound(b, ScratchBound::private_end), start));
  return space == static_cast<unsigned>(AddressSpace::local)
             ? b.CreateAnd(in_scratch, b.CreateNot(is_private))
             : is_private;
}

void expand_conversions(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call ||
        !is_contained({"__to_global", "__to_local", "__to_private"}, call->getCalledOperand()->getName()))
      continue;
    IRBuilder<> b(call);
    Value* pointer = call->getArgOperand(0);
    Type* type = call->getType();
    Value* fits = points_into(b, pointer, type->getPointerAddressSpace());
    call->replaceAllUsesWith(
        b.CreateSelect(fits, b.CreateAddrSpaceCast(pointer, type), Constant::getNullValue(type)));
    call->eraseFromParent();
  }
}

/// Null is zero in every address space here, which LLVM does not assume of a cast.
void fold_null_casts(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    for (Use& operand : instruction.operands()) {
      const auto* cast = dyn_cast<AddrSpaceCastOperator>(operand.get());
      if (cast && isa<ConstantPointerNull>(cast->getPointerOperand()))
        operand = Constant::getNullValue(cast->getType());
    }
  }
}

}  // namespace

void resolve_generic_pointers(SourceKernel& stage, const ProgramContext& context) {
  Function& function = *stage.function;
  if (none_of(instructions(function), [](const Instruction& i) { return any_of(i.operands(), is_generic); }))
    return;
  fold_null_casts(function);
  expand_conversions(function);
  // Pointers that were kept in private structs, as `this` is, show where they lead only once those are gone.
  if (context.options.optimise) context.optimiser.run(function, "early-cse,infer-spaces,sroa,infer-spaces");
}

void bind_scratch_bounds(Module& module, ArrayRef<Value*> bounds) {
  Function* placeholder = module.getFunction(scratch_bound_name);
  if (!placeholder) return;
  for (User* call : make_early_inc_range(placeholder->users())) {
    IRBuilder<> b(cast<Instruction>(call));
    // LLVM may have merged two calls into one that takes either argument.
    Value* chosen = bounds.front();
    for (unsigned which = 1; which < bounds.size(); ++which)
      chosen = b.CreateSelect(b.CreateICmpEQ(call->getOperand(0), b.getInt32(which)), bounds[which], chosen);
    call->replaceAllUsesWith(chosen);
    cast<Instruction>(call)->eraseFromParent();
  }
}

}  // namespace kl::cpu
