#include "cpu-backend/compiler/passes/fold_range.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kl::cpu {
namespace {

/// In registers. A shorter row would leave too many lanes of its last vector idle.
constexpr unsigned least_row = 3;

struct Division {
  Instruction* instruction = nullptr;
  std::uint64_t divisor = 0;
};

/// Finds the divisions of `id`, which is below `end`, by constants.
void collect_divisions(Value& id, std::uint64_t end, SmallVectorImpl<Division>& divisions) {
  for (User* user : id.users()) {
    auto* instruction = cast<Instruction>(user);
    const APInt* divisor = nullptr;
    if (isa<ZExtInst, SExtInst, TruncInst>(user) && isIntN(user->getType()->getIntegerBitWidth(), end))
      collect_divisions(*user, end, divisions);
    else if (instruction->isIntDivRem() && match(user->getOperand(1), m_StrictlyPositive(divisor)) &&
             divisor->ult(end))
      divisions.push_back({instruction, divisor->getZExtValue()});
  }
}

/// Whether the result of some division goes into an address. Otherwise rows would only leave lanes idle.
bool lead_to_memory(ArrayRef<Division> divisions) {
  SmallSetVector<const Value*, 32> derived;
  for (const Division& division : divisions) derived.insert(division.instruction);
  for (unsigned next = 0; next < derived.size(); ++next) {
    if (isa<GetElementPtrInst>(derived[next])) return true;
    derived.insert_range(derived[next]->users());
  }
  return false;
}

void limit(Argument& argument, std::uint64_t end) {
  argument.removeAttr(Attribute::Range);
  argument.addAttr(
      Attribute::get(argument.getContext(), Attribute::Range, ConstantRange(APInt(32, 0), APInt(32, end))));
}

class Folder {
public:
  Folder(Function& item, std::uint64_t items, std::uint64_t row_length)
      : item_(item),
        items_(items),
        row_length_(row_length),
        column_(parameter(item, Param::global_index, 0)),
        row_(parameter(item, Param::global_index, 1)),
        b_(&*item.front().getFirstNonPHIOrDbgOrAlloca()) {}

  void fold(ArrayRef<Division> divisions) {
    const Extent sides{row_length_, divideCeil(items_, row_length_), 1};
    row_->replaceAllUsesWith(b_.getInt32(0));
    for (unsigned d = 0; d < 2; ++d) {
      parameter(item_, Param::global_size, d)->replaceAllUsesWith(b_.getInt32(d == 0 ? items_ : 1));
      limit(*parameter(item_, Param::global_index, d), sides[d]);
      limit(*parameter(item_, Param::origin, d), sides[d]);
    }
    Value* id = place_in_rows(row_);
    column_->replaceUsesWithIf(id, [&](const Use& use) { return use.getUser() != id; });
    if (items_ % row_length_ != 0) skip_rest_of_last_row(id);
    for (const Division& division : divisions)
      if (division.divisor % row_length_ == 0) divide_rows(division);
  }

private:
  Value* place_in_rows(Value* row) {
    Value* start = b_.CreateMul(row, b_.getInt32(row_length_), "", /*HasNUW=*/true, /*HasNSW=*/true);
    return b_.CreateAdd(start, column_, "", /*HasNUW=*/true, /*HasNSW=*/true);
  }

  void skip_rest_of_last_row(Value* id) {
    Instruction* end =
        SplitBlockAndInsertIfThen(b_.CreateICmpUGE(id, b_.getInt32(items_)), b_.GetInsertPoint(),
                                  /*Unreachable=*/true);
    ReplaceInstWithInst(end, ReturnInst::Create(b_.getContext()));
  }

  void divide_rows(const Division& division) {
    Instruction& old = *division.instruction;
    b_.SetInsertPoint(&old);
    Value* rows = b_.getInt32(division.divisor / row_length_);
    Value* result = match(&old, m_IDiv(m_Value(), m_Value())) ? b_.CreateUDiv(row_, rows)
                                                              : place_in_rows(b_.CreateURem(row_, rows));
    old.replaceAllUsesWith(b_.CreateZExtOrTrunc(result, old.getType()));
    old.eraseFromParent();
  }

  Function& item_;
  const std::uint64_t items_;
  const std::uint64_t row_length_;
  Argument* column_;
  Argument* row_;
  IRBuilder<> b_;
};

}  // namespace

void fold_range(WorkItem& stage, const LaunchContext& context) {
  const Specialisation& facts = context.facts;
  const std::optional<std::uint64_t> items = facts.work_items();
  // The last row may reach beyond the range, and its ids must not wrap either.
  if (stage.grouped || !items || items != facts.global[0] || *items > Specialisation::narrow_id_limit / 2 ||
      !facts.narrow_ids || context.lacks_items(/*grouped=*/false))
    return;
  SmallVector<Division> divisions;
  collect_divisions(*parameter(*stage.function, Param::global_index), *items, divisions);
  const auto least =
      min_element(divisions, [](const Division& a, const Division& b) { return a.divisor < b.divisor; });
  if (least == divisions.end() || least->divisor < least_row * context.target.traits().lanes()) return;
  if (!lead_to_memory(divisions)) return;
  stage.row_length = least->divisor;
  Folder(*stage.function, *items, stage.row_length).fold(divisions);
  context.optimiser.run(*stage.function, "combine");
}

}  // namespace kl::cpu
