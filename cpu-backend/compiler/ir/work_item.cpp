#include "cpu-backend/compiler/ir/work_item.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/program_ir.h"

using namespace llvm;

namespace kl::cpu {
namespace {

bool calls(const Instruction& instruction, StringRef name) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == name;
}

}  // namespace

bool is_barrier(const Instruction& instruction) {
  return calls(instruction, barrier_name);
}

bool is_yield(const Instruction& instruction) {
  return calls(instruction, yield_name);
}

bool has_barriers(const Function& function) {
  return any_of(instructions(function), is_barrier);
}

bool has_barriers(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) { return any_of(*block, is_barrier); });
}

FunctionCallee declare_stop(Module& module, const char* name) {
  LLVMContext& context = module.getContext();
  const auto attributes = AttributeList::get(
      context, AttributeList::FunctionIndex,
      {Attribute::Convergent, Attribute::NoDuplicate, Attribute::NoUnwind, Attribute::WillReturn});
  return module.getOrInsertFunction(name, attributes, Type::getVoidTy(context));
}

Value* accessed_address(const Instruction& instruction) {
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return instruction.getOperand(0);
  return isa<StoreInst>(instruction) ? instruction.getOperand(1) : nullptr;
}

std::uint64_t accessed_bytes(const Instruction& access) {
  const Value* value = isa<LoadInst>(access) ? &access : access.getOperand(isa<StoreInst>(access) ? 0 : 1);
  return access.getDataLayout().getTypeStoreSize(value->getType());
}

bool is_local_pointer(const Value* value) {
  return value->getType()->isPtrOrPtrVectorTy() &&
         value->getType()->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::local);
}

bool is_thread_owned(const Value& address, const Function& function) {
  if (is_local_pointer(&address)) return true;
  const Value* object = getUnderlyingObject(&address, 0);
  if (is_subroutine(function)) return is_own_memory(*object);
  return object == parameter(function, Param::scratch) ||
         object == parameter(function, Param::private_memory);
}

}  // namespace kl::cpu
