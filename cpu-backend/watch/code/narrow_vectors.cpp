#include "cpu-backend/watch/code/narrow_vectors.h"

#include <bit>

#include "cpu-backend/watch/code/draft.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

struct Lane {
  Value* value;  ///< null if it is undefined
  unsigned index;
};

/// Follows a lane back through insertions and shuffles.
Lane origin_of(Lane lane) {
  if (auto* insert = dyn_cast<InsertElementInst>(lane.value)) {
    const auto* index = dyn_cast<ConstantInt>(insert->getOperand(2));
    if (!index) return lane;
    return index->equalsInt(lane.index) ? Lane{insert->getOperand(1), 0}
                                        : origin_of({insert->getOperand(0), lane.index});
  }
  auto* shuffle = dyn_cast<ShuffleVectorInst>(lane.value);
  if (!shuffle) return lane;
  const int source = shuffle->getMaskValue(lane.index);
  if (source < 0) return {nullptr, 0};
  const unsigned width = lanes_of(shuffle->getOperand(0)->getType());
  return origin_of({shuffle->getOperand(source / width), source % width});
}

bool is_current_contents(const Value* value, const StoreInst& store) {
  const auto* load = dyn_cast_or_null<LoadInst>(value);
  if (!load || load->getPointerOperand() != store.getPointerOperand() ||
      load->getParent() != store.getParent())
    return false;
  return std::none_of(load->getIterator(), store.getIterator(),
                      [](const Instruction& between) { return between.mayWriteToMemory(); });
}

template <class Access>
std::pair<Value*, Align> lane_address(IRBuilder<>& b, Access& access, unsigned lane) {
  Type* element = getLoadStoreType(&access)->getScalarType();
  return {b.CreateConstGEP1_32(element, access.getPointerOperand(), lane),
          commonAlignment(access.getAlign(), element->getScalarSizeInBits() / 8)};
}

void narrow(StoreInst& store, SmallVectorImpl<WeakTrackingVH>& dead) {
  Value* value = store.getValueOperand();
  SmallVector<std::pair<unsigned, Lane>> changed;
  bool keeps_some = false;
  for (unsigned index = 0; index < lanes_of(value->getType()); ++index) {
    const Lane origin = origin_of({value, index});
    if (origin.index == index && origin.value != value && is_current_contents(origin.value, store) &&
        origin.value->getType() == value->getType()) {
      keeps_some = true;
    } else if (origin.value) {
      changed.emplace_back(index, origin);
    }
  }
  if (!keeps_some) return;
  IRBuilder<> b(&store);
  for (const auto& [index, origin] : changed) {
    const bool is_vector = origin.value->getType()->isVectorTy();
    const auto [address, alignment] = lane_address(b, store, index);
    b.CreateAlignedStore(is_vector ? b.CreateExtractElement(origin.value, origin.index) : origin.value,
                         address, alignment);
  }
  store.eraseFromParent();
  dead.emplace_back(value);
}

/// One bit for each lane.
unsigned used_lanes(const Value& vector) {
  const unsigned width = lanes_of(vector.getType());
  const unsigned all = (1U << width) - 1;
  unsigned used = 0;
  for (const llvm::Use& use : vector.uses()) {
    if (const auto* extract = dyn_cast<ExtractElementInst>(use.getUser())) {
      const auto* index = dyn_cast<ConstantInt>(extract->getIndexOperand());
      used |= index && index->getZExtValue() < width ? 1U << index->getZExtValue() : all;
    } else if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(use.getUser())) {
      const unsigned wanted = used_lanes(*shuffle);
      for (const auto [lane, source] : enumerate(shuffle->getShuffleMask()))
        if (source >= 0 && source / width == use.getOperandNo() && (wanted >> lane & 1))
          used |= 1U << source % width;
    } else {
      return all;
    }
  }
  return used;
}

template <class Access>
SmallVector<Access*> vector_accesses(Function& function) {
  SmallVector<Access*> found;
  for (Instruction& instruction : instructions(function)) {
    auto* access = dyn_cast<Access>(&instruction);
    if (access && access->isSimple() && getLoadStoreType(access)->isVectorTy() &&
        lanes_of(getLoadStoreType(access)) <= max_lanes &&
        getLoadStoreType(access)->getScalarSizeInBits() >= 8)
      found.push_back(access);
  }
  return found;
}

}  // namespace

void narrow_vector_stores(Function& function) {
  SmallVector<WeakTrackingVH> dead;
  for (StoreInst* store : vector_accesses<StoreInst>(function)) narrow(*store, dead);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(dead);
}

void narrow_vector_loads(Function& function, unsigned most_lanes) {
  for (LoadInst* load : vector_accesses<LoadInst>(function)) {
    const unsigned used = used_lanes(*load);
    const unsigned count = std::popcount(used);
    if (count == 0 || count > most_lanes || count == lanes_of(load->getType())) continue;
    IRBuilder<> b(load);
    Value* vector = Constant::getNullValue(load->getType());
    for (unsigned lane = 0; used >> lane != 0; ++lane) {
      if ((used >> lane & 1) == 0) continue;
      const auto [address, alignment] = lane_address(b, *load, lane);
      vector = b.CreateInsertElement(
          vector, b.CreateAlignedLoad(load->getType()->getScalarType(), address, alignment), lane);
    }
    load->replaceAllUsesWith(vector);
  }
}

}  // namespace kl::cpu::watch
