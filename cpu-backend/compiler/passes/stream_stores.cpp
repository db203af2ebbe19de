#include "cpu-backend/compiler/passes/stream_stores.h"

#include "cpu-backend/compiler/compilation.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr const char* mark = "kl.streaming";

bool collect_stores(Value& pointer, SmallVectorImpl<StoreInst*>& stores) {
  return all_of(pointer.users(), [&](User* user) {
    if (isa<GetElementPtrInst>(user)) return collect_stores(*user, stores);
    stores.push_back(dyn_cast<StoreInst>(user));
    return stores.back() != nullptr;
  });
}

}  // namespace

void mark_streaming_stores(Compilation& compilation) {
  for (const auto [index, arg] : enumerate(compilation.facts.args)) {
    SmallVector<StoreInst*> stores;
    if (!arg.is_huge || !compilation.facts.stands_alone(index) ||
        !collect_stores(*parameter(*compilation.item, Param::first_argument, index), stores))
      continue;
    for (StoreInst* store : stores) store->setMetadata(mark, MDNode::get(compilation.context, {}));
  }
}

bool is_streaming(const Instruction& store) {
  return store.hasMetadata(mark);
}

}  // namespace kl::cpu
