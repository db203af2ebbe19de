#include "cpu-backend/compiler/frontend/leniency.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu {
namespace {

/// That of the widest scalar. Only beyond it does x86 have instructions that fault when misaligned.
constexpr llvm::Align buffer_alignment = llvm::Align::Constant<8>();

bool overaligned(const llvm::Value& value, llvm::MaybeAlign alignment) {
  if (alignment.valueOrOne() <= buffer_alignment) return false;
  const auto space = static_cast<AddressSpace>(value.getType()->getPointerAddressSpace());
  return space == AddressSpace::global || space == AddressSpace::constant;
}

template <class Access>
void loosen_access(llvm::Instruction& instruction) {
  auto* access = llvm::dyn_cast<Access>(&instruction);
  if (access && overaligned(*access->getPointerOperand(), access->getAlign()))
    access->setAlignment(buffer_alignment);
}

void loosen_call(llvm::CallBase& call) {
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    if (overaligned(*call.getArgOperand(i), call.getParamAlign(i)))
      call.removeParamAttr(i, llvm::Attribute::Alignment);
  }
}

}  // namespace

void loosen_rules(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(llvm::GlobalValue::InternalLinkage);
    for (llvm::Argument& arg : function.args()) {
      if (arg.getType()->isPointerTy() && overaligned(arg, arg.getParamAlign()))
        arg.removeAttr(llvm::Attribute::Alignment);
    }
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      loosen_access<llvm::LoadInst>(instruction);
      loosen_access<llvm::StoreInst>(instruction);
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) loosen_call(*call);
    }
  }
}

}  // namespace kl::cpu
