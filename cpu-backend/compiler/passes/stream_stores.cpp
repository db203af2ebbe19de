#include "cpu-backend/compiler/passes/stream_stores.h"

#include "cpu-backend/compiler/ir/access_hints.h"

using namespace llvm;

namespace kl::cpu {
namespace {

bool collect_stores(Value& pointer, SmallVectorImpl<StoreInst*>& stores) {
  return all_of(pointer.users(), [&](User* user) {
    if (isa<GetElementPtrInst>(user)) return collect_stores(*user, stores);
    stores.push_back(dyn_cast<StoreInst>(user));
    return stores.back() != nullptr;
  });
}

}  // namespace

void mark_streaming_stores(WorkItem& stage, const LaunchContext& context) {
  for (const auto [index, arg] : enumerate(context.facts.args)) {
    SmallVector<StoreInst*> stores;
    if (!arg.is_huge || !context.facts.stands_alone(index) ||
        !collect_stores(*parameter(*stage.function, Param::first_argument, index), stores))
      continue;
    for (StoreInst* store : stores) streaming_hint.put_on(*store);
  }
}

}  // namespace kl::cpu
