#include "cpu-backend/compiler/passes/narrow_stores.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {

void narrow_single_lane_stores(Entry& stage, const LaunchContext&) {
  for (Instruction& store : make_early_inc_range(instructions(stage.function))) {
    Value* values = nullptr;
    Value* address = nullptr;
    Constant* mask = nullptr;
    if (!match(&store,
               m_Intrinsic<Intrinsic::masked_store>(m_Value(values), m_Value(address), m_ImmConstant(mask))))
      continue;
    SmallVector<unsigned> on;
    for (const unsigned lane : seq(cast<FixedVectorType>(mask->getType())->getNumElements()))
      if (mask->getAggregateElement(lane)->isOneValue()) on.push_back(lane);
    if (on.size() != 1) continue;
    IRBuilder<> b(&store);
    Value* value = b.CreateExtractElement(values, on.front());
    b.CreateAlignedStore(value, b.CreateConstGEP1_64(value->getType(), address, on.front()), Align(1));
    store.eraseFromParent();
  }
}

}  // namespace kl::cpu
