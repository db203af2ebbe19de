#include "cpu-backend/compiler/vectoriser/flat_records.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "cpu-backend/compiler/ir/inverse_root.h"
#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/vectoriser/wide_access.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

/// One value for each word of a record.
using Tuple = SmallVector<const Value*, 4>;

class Matcher {
public:
  explicit Matcher(const Shapes& shapes) : shapes_(shapes) {}

  /// Takes in `store` and all that it is computed from, or nothing.
  void try_store(const StoreInst& store) {
    if (!is_adjacent_record(store)) return;
    const auto before = members_;
    members_[&store] = {};
    Tuple words(cast<FixedVectorType>(store.getValueOperand()->getType())->getNumElements());
    const Value* record = store.getValueOperand();
    for (unsigned word = words.size(); word-- > 0;) {
      members_[record] = {};
      if (!match(record, m_InsertElt(m_Value(record), m_Value(words[word]), m_SpecificInt(word)))) break;
    }
    if (!words.front() || !alike(words)) members_ = before;
  }

  /// Any other use would find the words in the wrong lanes.
  bool is_closed() const {
    return all_of(members_, [&](const auto& member) {
      return all_of(member.first->users(), [&](const User* user) { return members_.contains(user); });
    });
  }

  auto accesses() const {
    return make_filter_range(make_first_range(members_), IsaPred<LoadInst, StoreInst>);
  }

private:
  bool is_adjacent_record(const Instruction& access) const {
    return getLoadStoreType(&access)->isVectorTy() && WideAccess::is_regular(access) &&
           accessed_bytes(access) == 16 && !runs_for_each_item(access) &&
           shapes_.stride(accessed_address(access)).is(16);
  }

  bool alike(const Tuple& words) {
    if (all_equal(words)) return shapes_.stride(words.front()).is_uniform();
    const auto* first = dyn_cast<Instruction>(words.front());
    if (!first) return false;
    if (const auto known = members_.find(first); known != members_.end()) return known->second == words;
    for (const auto [index, word] : enumerate(words)) {
      const auto* instruction = dyn_cast<Instruction>(word);
      if (!instruction || !instruction->isSameOperationAs(first) || !members_.try_emplace(word, words).second)
        return false;
      if (isa<ExtractElementInst>(first) &&
          !match(word, m_ExtractElt(m_Specific(first->getOperand(0)), m_SpecificInt(index))))
        return false;
    }
    if (isa<ExtractElementInst>(first)) {
      const auto* load = dyn_cast<LoadInst>(first->getOperand(0));
      members_[first->getOperand(0)] = {};
      return load && is_adjacent_record(*load) &&
             cast<FixedVectorType>(load->getType())->getNumElements() == words.size();
    }
    const auto* call = dyn_cast<CallInst>(first);
    const bool lane_wise =
        call ? isTriviallyVectorizable(call->getIntrinsicID()) || is_inverse_root(*call)
             : isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst>(first) &&
                   !first->isIntDivRem();
    return lane_wise && all_of(seq(first->getNumOperands()), [&](unsigned operand) {
             return alike(map_to_vector<4>(words, [&](const Value* word) -> const Value* {
               return cast<User>(word)->getOperand(operand);
             }));
           });
  }

  const Shapes& shapes_;
  DenseMap<const Value*, Tuple> members_;
};

}  // namespace

SmallPtrSet<const Value*, 8> find_flat_records(const Shapes& shapes) {
  SmallPtrSet<const Value*, 8> flat;
  for (const ControlTree::Node& node : shapes.control().nodes()) {
    Matcher matcher(shapes);
    for (const Instruction& instruction : *node.block)
      if (const auto* store = dyn_cast<StoreInst>(&instruction)) matcher.try_store(*store);
    if (matcher.is_closed()) flat.insert_range(matcher.accesses());
  }
  return flat;
}

}  // namespace kl::cpu
