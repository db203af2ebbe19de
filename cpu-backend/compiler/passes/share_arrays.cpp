#include "cpu-backend/compiler/passes/share_arrays.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/passes/private_elements.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// No array lies at the null pointer.
constexpr std::uint64_t first_address = 128;

bool is_private_pointer(const Value* value) {
  return value->getType()->isPointerTy() && !isa<Function>(value) &&
         value->getType()->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::private_memory);
}

Value* start_of(Value* address) {
  while (auto* step = dyn_cast<GetElementPtrInst>(address)) address = step->getPointerOperand();
  return address;
}

bool is_only_accessed(const Value& pointer) {
  return all_of(pointer.uses(), [](const Use& use) {
    const User* user = use.getUser();
    return isa<GetElementPtrInst>(user)
               ? is_only_accessed(*user)
               : isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1);
  });
}

/// What one function does with shared arrays.
struct Sharer {
  Function* function = nullptr;
  SmallVector<AllocaInst*> arrays;
  SmallVector<Instruction*> accesses;
  SmallVector<CallInst*> calls;
};

std::optional<Sharer> survey(Function& function) {
  Sharer sharer{&function};
  // The kernel's other arrays are laid out later, each as suits it.
  SmallPtrSet<const Value*, 8> apart;
  if (!is_subroutine(function)) {
    for (const Argument& parameter : function.args()) {
      if (is_private_pointer(&parameter) && !is_only_accessed(parameter)) return std::nullopt;
      apart.insert(&parameter);
    }
    for (const Instruction& array : instructions(function))
      if (isa<AllocaInst>(array) && is_only_accessed(array)) apart.insert(&array);
  }
  const auto is_shared = [&](Value* value) {
    return is_private_pointer(value) && !apart.contains(start_of(value));
  };
  for (Instruction& instruction : instructions(function)) {
    const Function* callee = called_subroutine(instruction);
    if (callee && takes_references(*callee)) {
      sharer.calls.push_back(cast<CallInst>(&instruction));
    } else if (auto* array = dyn_cast<AllocaInst>(&instruction)) {
      if (!array->getAllocationSize(function.getDataLayout())) return std::nullopt;
      if (is_shared(array)) sharer.arrays.push_back(array);
    } else if (isa<LoadInst, StoreInst>(instruction)) {
      if (!is_shared(accessed_address(instruction))) continue;
      if (!moves_one_scalar(instruction)) return std::nullopt;
      sharer.accesses.push_back(&instruction);
    } else if (any_of(instruction.operands(), is_shared) &&
               !isa<GetElementPtrInst, PHINode, SelectInst, ICmpInst, FreezeInst, InsertValueInst,
                    PtrToIntInst>(instruction)) {
      return std::nullopt;
    }
  }
  return sharer;
}

/// `own` is the work-item's copy of the first word, and each word has `slots` copies.
void translate(Instruction& access, Value* own, Value* slots) {
  IRBuilder<> b(&access);
  Value* address = accessed_address(access);
  Value* number =
      b.CreateAdd(b.CreatePtrToInt(start_of(address), b.getInt64Ty()), offset_from_base(b, address));
  Value* within =
      accessed_bytes(access) == shared_word ? b.getInt64(0) : b.CreateAnd(number, shared_word - 1);
  Value* word = b.CreateMul(b.CreateSub(number, within), b.CreateZExt(slots, b.getInt64Ty()));
  access.setOperand(isa<StoreInst>(access), b.CreateInBoundsPtrAdd(own, b.CreateAdd(word, within)));
  setLoadStoreAlignment(&access, Align(accessed_bytes(access)));
}

std::pair<Value*, Value*> own_words(Function& function) {
  if (is_subroutine(function)) return {own_memory(function), slot_count(function)};
  IRBuilder<> b(&function.front().front());
  Value* slot = b.CreateSExt(parameter(function, Param::private_slot), b.getInt64Ty());
  return {b.CreateInBoundsPtrAdd(parameter(function, Param::private_memory),
                                 b.CreateMul(slot, b.getInt64(shared_word)), "own"),
          parameter(function, Param::private_slots)};
}

}  // namespace

void interleave_shared_arrays(WorkItem& stage, const LaunchContext& context) {
  auto functions = with_subroutines(*stage.function);
  erase_if(functions, [](const Function* f) { return is_subroutine(*f) && !takes_references(*f); });
  if (stage.runs_singly || functions.size() == 1) return;
  std::vector<Sharer> sharers;
  for (Function* function : functions) {
    std::optional<Sharer> sharer = survey(*function);
    if (!sharer) return;
    sharers.push_back(std::move(*sharer));
  }

  stage.shared_bytes = first_address;
  for (const auto& [function, arrays, accesses, calls] : sharers) {
    SmallVector<Instruction*> words;
    for (Instruction* access : accesses) cut_access(*access, shared_word, words);
    for (AllocaInst* array : arrays) {
      const std::uint64_t address =
          alignTo(stage.shared_bytes, std::max(array->getAlign(), Align(shared_word)));
      stage.shared_bytes = alignTo(address + *array->getAllocationSize(array->getDataLayout()), shared_word);
      array->replaceAllUsesWith(ConstantExpr::getIntToPtr(
          ConstantInt::get(Type::getInt64Ty(context.llvm_context), address), array->getType()));
      array->eraseFromParent();
    }
    const auto [own, slots] = own_words(*function);
    for (Instruction* access : words) translate(*access, own, slots);
    for (CallInst* call : calls) {
      call->setArgOperand(own_memory(*call->getCalledFunction())->getArgNo(), own);
      call->setArgOperand(slot_count(*call->getCalledFunction())->getArgNo(), slots);
    }
    context.optimiser.run(*function, "early-cse,adce");
  }
}

}  // namespace kl::cpu
