#include "cpu-backend/compiler/passes/place_memory.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/bundles.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/passes/private_elements.h"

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

/// An offset in bytes, as that of an element and the rest.
struct ElementPlace {
  Value* start = nullptr;
  Value* within = nullptr;
};

ElementPlace split_offset(IRBuilder<>& b, Value* offset, std::uint64_t element) {
  Value* within = b.CreateAnd(offset, element - 1);
  return {b.CreateSub(offset, within), within};
}

/// Keeps the fields of an element at constant distances where it can, so that their accesses can be joined.
ElementPlace private_place(IRBuilder<>& b, Instruction& access, std::uint64_t element) {
  Value* address = accessed_address(access);
  if (accessed_bytes(access) == element) return {offset_from_base(b, address), b.getInt64(0)};
  APInt field(64, 0);
  Value* record =
      offset_from_base(b, address->stripAndAccumulateConstantOffsets(access.getDataLayout(), field, true));
  if (computeKnownBits(record, access.getDataLayout()).countMinTrailingZeros() < Log2_64(element))
    return split_offset(b, b.CreateAdd(record, b.getInt(field)), element);
  const ElementPlace place = split_offset(b, b.getInt(field), element);
  return {b.CreateAdd(record, place.start), place.within};
}

/// Points `access` at one of `copies` copies of some memory, whose elements lie side by side. `own` is that
/// copy's first element.
void interleave(IRBuilder<>& b, Instruction& access, Value* own, ElementPlace place, Value* copies) {
  Value* offset = b.CreateAdd(b.CreateMul(place.start, copies), place.within);
  access.setOperand(isa<StoreInst>(access), b.CreateInBoundsPtrAdd(own, offset));
  if (isa<LoadInst, StoreInst>(access)) setLoadStoreAlignment(&access, Align(accessed_bytes(access)));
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
    Value* offset = local_offset(b, accessed_address(*access), start);
    Value* lane = b.CreateZExt(parameter(item, Param::position, 0), b.getInt64Ty());
    Value* own = b.CreateInBoundsPtrAdd(start, b.CreateNSWMul(lane, b.getInt64(element)));
    const bool is_whole = accessed_bytes(*access) == element;
    interleave(b, *access, own,
               is_whole ? ElementPlace{offset, b.getInt64(0)} : split_offset(b, offset, element),
               b.getInt64(stage.tiling.bundle));
  }
}

void place_private_array(TiledItem& stage, AllocaInst& array, const std::optional<PrivateElements>& elements,
                         IRBuilder<>& b) {
  Function& item = *stage.function;
  const auto fixed_size = array.getAllocationSize(item.getDataLayout());
  if (!fixed_size) throw CompileError("a private array has no fixed size");
  const Align alignment = std::max(array.getAlign(), Align(elements ? elements->bytes : 1));
  const std::uint64_t bytes = alignTo(*fixed_size, alignment);
  const std::uint64_t start = alignTo(stage.memory.private_bytes, alignment);
  stage.memory.private_bytes = start + bytes;
  stage.memory.require_alignment(alignment.value());

  b.SetInsertPoint(&stage.function->front().front());
  Value* slot = b.CreateSExt(parameter(item, Param::private_slot), b.getInt64Ty());
  Value* slots = b.CreateSExt(parameter(item, Param::private_slots), b.getInt64Ty());
  Value* copies =
      b.CreateInBoundsPtrAdd(parameter(item, Param::private_memory), b.CreateMul(slots, b.getInt64(start)));
  Value* own = b.CreateInBoundsPtrAdd(
      copies, b.CreateMul(slot, b.getInt64(elements ? elements->bytes : bytes)), array.getName());
  if (elements) {
    for (Instruction* access : elements->accesses) {
      b.SetInsertPoint(access);
      interleave(b, *access, own, private_place(b, *access, elements->bytes), slots);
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
  bind_slot_counts(*stage.module, stage.memory.private_slots);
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
  if (arrays.empty() && stage.memory.private_bytes == 0) return;
  const DominatorTree dominators(*stage.function);
  const LoopInfo loops(dominators);
  const bool may_have_lanes = context.options.optimise && !stage.runs_singly;
  for (AllocaInst* array : arrays)
    place_private_array(stage, *array, may_have_lanes ? cut_into_elements(*array, loops) : std::nullopt, b);
  if (has_barriers(*stage.function)) number_work_items(stage, b);
  if (context.options.optimise) context.optimiser.run(*stage.function, "early-cse,dce");
}

}  // namespace kl::cpu
