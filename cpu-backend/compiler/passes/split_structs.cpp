#include "cpu-backend/compiler/passes/split_structs.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/locality.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Some accesses, and the bytes `[start, end)` of their variable that they may reach.
struct Part {
  std::int64_t start = 0;
  std::int64_t end = 0;
  SmallVector<Instruction*, 1> accesses;
};

/// False when `pointer` is used in any other way than to load or store.
bool collect_loads_and_stores(Value& pointer, SmallVectorImpl<Instruction*>& accesses) {
  return all_of(pointer.uses(), [&](Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst>(user)) return collect_loads_and_stores(*user, accesses);
    accesses.push_back(user);
    return isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1);
  });
}

/// Only the indices' own ranges count, since programs do run from one member into the next.
Part reach_of(Instruction& access, std::int64_t size, ScalarEvolution& evolution) {
  const ConstantRange offsets =
      evolution.getSignedRange(evolution.removePointerBase(evolution.getSCEV(accessed_address(access))));
  const auto within = [&](const APInt& offset) {
    return std::clamp<std::int64_t>(offset.getSExtValue(), 0, size);
  };
  return {within(offsets.getSignedMin()),
          within(offsets.getSignedMax()) + static_cast<std::int64_t>(accessed_bytes(access)),
          {&access}};
}

std::vector<Part> find_parts(AllocaInst& variable, ScalarEvolution& evolution) {
  const auto size = variable.getAllocationSize(variable.getDataLayout());
  SmallVector<Instruction*> accesses;
  if (!size || !collect_loads_and_stores(variable, accesses)) return {};
  const auto bytes = static_cast<std::int64_t>(size->getFixedValue());
  std::vector<Part> singles;
  for (Instruction* access : accesses) singles.push_back(reach_of(*access, bytes, evolution));
  std::ranges::stable_sort(singles, {}, &Part::start);
  std::vector<Part> parts;
  for (Part& single : singles) {
    if (parts.empty() || parts.back().end <= single.start) parts.push_back({single.start});
    parts.back().end = std::max(parts.back().end, std::min(single.end, std::max(bytes, single.start + 1)));
    parts.back().accesses.push_back(single.accesses.front());
  }
  return parts;
}

void give_own_variable(const Part& part, AllocaInst& whole) {
  // The accesses keep their alignment.
  const std::uint64_t start = alignDown(part.start, whole.getAlign().value());
  IRBuilder<> b(&whole);
  AllocaInst* own = b.CreateAlloca(ArrayType::get(b.getInt8Ty(), part.end - start), nullptr, whole.getName());
  own->setAlignment(whole.getAlign());
  for (Instruction* access : part.accesses) {
    b.SetInsertPoint(access);
    Value* offset = b.CreateSub(offset_from_base(b, accessed_address(*access)), b.getInt64(start));
    access->setOperand(isa<StoreInst>(access), b.CreateInBoundsPtrAdd(own, offset));
  }
}

}  // namespace

void split_private_structs(WorkItem& stage, const LaunchContext& context) {
  Function& item = *stage.function;
  SmallVector<AllocaInst*> structs;
  for (Instruction& instruction : instructions(item))
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable && variable->getAllocatedType()->isStructTy())
      structs.push_back(variable);
  if (structs.empty() || is_huge(item)) return;
  std::vector<std::vector<Part>> cuts;
  {
    LoopAnalyses analyses(item);
    for (AllocaInst* variable : structs) cuts.push_back(find_parts(*variable, analyses.evolution));
  }
  bool changed = false;
  for (const auto [variable, parts] : zip(structs, cuts)) {
    if (parts.size() < 2) continue;
    for (const Part& part : parts) give_own_variable(part, *variable);
    changed = true;
  }
  if (changed) context.optimiser.run(item, "dce,sroa,early-cse,combine");
}

}  // namespace kl::cpu
