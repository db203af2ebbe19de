#include "cpu-backend/compiler/passes/place_memory.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/bundles.h"

using namespace llvm;

namespace kl::cpu {
namespace {

std::uint64_t reserve_local(TiledItem& stage, std::uint64_t bytes, Align alignment) {
  if (stage.tiling.bundle == 0) return stage.memory.reserve(bytes, alignment.value());
  const std::uint64_t offset = alignTo(stage.memory.bundled_bytes, alignment);
  stage.memory.bundled_bytes = offset + bytes;
  return offset;
}

void place_local_variables(TiledItem& stage, IRBuilder<>& b) {
  const DataLayout& layout = stage.module->getDataLayout();
  for (GlobalVariable& variable : make_early_inc_range(stage.module->globals())) {
    if (variable.getAddressSpace() != static_cast<unsigned>(AddressSpace::local)) continue;
    variable.removeDeadConstantUsers();
    if (!variable.use_empty()) {
      convertUsersOfConstantsToInstructions({&variable});
      const Align alignment =
          std::max(Align(PreparedLaunch::scratch_alignment), layout.getPreferredAlign(&variable));
      const std::uint64_t offset =
          reserve_local(stage, layout.getTypeAllocSize(variable.getValueType()), alignment);
      b.SetInsertPoint(&stage.function->front().front());
      variable.replaceAllUsesWith(b.CreateConstInBoundsGEP1_64(
          b.getInt8Ty(), parameter(*stage.function, Param::local_memory), offset));
    }
    variable.eraseFromParent();
  }
}

/// The distance of `address` from the start of local memory.
Value* local_offset(IRBuilder<>& b, Value* address, Value* start) {
  Value* base = address;
  while (auto* step = dyn_cast<GetElementPtrInst>(base)) base = step->getPointerOperand();
  Value* offset = offset_from_base(b, address);
  return base == start ? offset : b.CreateAdd(b.CreatePtrDiff(b.getInt8Ty(), base, start), offset);
}

/// Pointers to local memory are the same in all groups of a bundle. Each access goes to its own group's copy
/// of the element, and the copies lie side by side.
void interleave_local_memory(TiledItem& stage, IRBuilder<>& b) {
  Function& item = *stage.function;
  const auto accesses = local_accesses(item);
  std::uint64_t element = 1;
  for (const Instruction* access : accesses) element = std::max(element, accessed_bytes(*access));
  Value* start = parameter(item, Param::local_memory);
  for (Instruction* access : accesses) {
    b.SetInsertPoint(access);
    Use& address = access->getOperandUse(isa<StoreInst>(access));
    Value* offset = local_offset(b, address, start);
    Value* within = accessed_bytes(*access) == element ? b.getInt64(0) : b.CreateAnd(offset, element - 1);
    Value* lane = b.CreateZExt(parameter(item, Param::position, 0), b.getInt64Ty());
    Value* own = b.CreateInBoundsPtrAdd(start, b.CreateNSWMul(lane, b.getInt64(element)));
    Value* spread = b.CreateMul(b.CreateSub(offset, within), b.getInt64(stage.tiling.bundle));
    address = b.CreateInBoundsPtrAdd(own, b.CreateAdd(spread, within));
    if (isa<LoadInst, StoreInst>(access)) setLoadStoreAlignment(access, Align(accessed_bytes(*access)));
  }
}

/// Collects the accesses through `pointer`. False when it is used in any other way.
bool collect_accesses(Value& pointer, SmallVectorImpl<Instruction*>& accesses) {
  return all_of(pointer.uses(), [&](Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst>(user)) return collect_accesses(*user, accesses);
    accesses.push_back(user);
    return isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1);
  });
}

/// The size of all the accesses, when they agree and none straddles two elements; otherwise 0.
std::uint64_t element_size(ArrayRef<Instruction*> accesses, const DataLayout& layout) {
  const std::uint64_t size =
      accesses.empty() ? 0 : layout.getTypeStoreSize(getLoadStoreType(accesses.front()));
  const bool regular = all_of(accesses, [&](Instruction* access) {
    return layout.getTypeStoreSize(getLoadStoreType(access)) == size &&
           getLoadStoreAlignment(access).value() >= size;
  });
  return regular && isPowerOf2_64(size) ? size : 0;
}

void place_private_array(TiledItem& stage, const LaunchContext& context, AllocaInst& array, IRBuilder<>& b) {
  Function& item = *stage.function;
  const DataLayout& layout = item.getDataLayout();
  const auto fixed_size = array.getAllocationSize(layout);
  if (!fixed_size) throw CompileError("a private array has no fixed size");
  const std::uint64_t bytes = alignTo(*fixed_size, array.getAlign());
  const std::uint64_t start = alignTo(stage.memory.private_bytes, array.getAlign());
  stage.memory.private_bytes = start + bytes;
  stage.memory.require_alignment(array.getAlign().value());

  b.SetInsertPoint(&stage.function->front().front());
  Value* slot = b.CreateSExt(parameter(item, Param::private_slot), b.getInt64Ty());
  Value* slots = b.CreateSExt(parameter(item, Param::private_slots), b.getInt64Ty());
  Value* copies =
      b.CreateInBoundsPtrAdd(parameter(item, Param::private_memory), b.CreateMul(slots, b.getInt64(start)));
  SmallVector<Instruction*> accesses;
  const std::uint64_t element =
      context.options.optimise && collect_accesses(array, accesses) ? element_size(accesses, layout) : 0;
  Value* own = b.CreateInBoundsPtrAdd(copies, b.CreateMul(slot, b.getInt64(element ? element : bytes)),
                                      array.getName());
  if (element) {
    for (Instruction* access : accesses) {
      b.SetInsertPoint(access);
      Use& address = access->getOperandUse(isa<StoreInst>(access));
      address = b.CreateInBoundsPtrAdd(own, b.CreateMul(offset_from_base(b, address), slots));
      setLoadStoreAlignment(access, Align(element));
    }
  }
  array.replaceAllUsesWith(own);
  array.eraseFromParent();
}

/// Past a barrier, every work-item of the group needs its own copies, not just every lane.
void number_work_items(TiledItem& stage, IRBuilder<>& b) {
  Function& item = *stage.function;
  const TileRule& tiling = stage.tiling;
  b.SetInsertPoint(&item.front().front());
  Value* slot = b.getInt32(0);
  unsigned count = 1;
  for (const unsigned d : tiling.axes) {
    slot = b.CreateNSWAdd(b.CreateNSWMul(parameter(item, Param::position, d), b.getInt32(count)), slot);
    count *= tiling.capacity[d];
  }
  // A pitch that is no power of two spreads an array's elements over the cache.
  constexpr unsigned large_group = 128;
  constexpr unsigned line_of_words = 16;
  stage.memory.private_slots = count < large_group ? count : count + line_of_words;
  parameter(item, Param::private_slot)->replaceAllUsesWith(slot);
  parameter(item, Param::private_slots)->replaceAllUsesWith(b.getInt32(stage.memory.private_slots));
}

}  // namespace

void place_memory(TiledItem& stage, const LaunchContext& context) {
  IRBuilder<> b(context.llvm_context);
  place_local_variables(stage, b);
  if (stage.tiling.bundle != 0) interleave_local_memory(stage, b);
  for (const auto [index, arg] : enumerate(context.kernel.args)) {
    const Argument& argument = *parameter(*stage.function, Param::first_argument, index);
    if (arg.kind == ArgKind::local)
      stage.memory.require_alignment(argument.getParamAlign().valueOrOne().value());
  }
  SmallVector<AllocaInst*> arrays;
  for (Instruction& instruction : instructions(stage.function))
    if (auto* array = dyn_cast<AllocaInst>(&instruction)) arrays.push_back(array);
  for (AllocaInst* array : arrays) place_private_array(stage, context, *array, b);
  if (!arrays.empty() && has_barriers(*stage.function)) number_work_items(stage, b);
  if (context.options.optimise && !arrays.empty()) context.optimiser.run(*stage.function, "early-cse,dce");
}

}  // namespace kl::cpu
