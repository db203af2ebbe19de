#include "cpu-backend/compiler/vectoriser/shape_checker.h"

#include "cpu-backend/compiler/analysis/waiting.h"
#include "cpu-backend/compiler/ir/run_time_check.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

std::string describe(const Value& value, Stride stride, const char* neighbours) {
  std::string text;
  raw_string_ostream out(text);
  out << "the " << *value.getType();
  if (const auto* instruction = dyn_cast<Instruction>(&value))
    out << " from '" << instruction->getOpcodeName() << "'";
  out << " steps by " << stride.step << " between " << neighbours;
  return text;
}

}  // namespace

ShapeChecker::ShapeChecker(WideBuilder& b)
    : b_(b), undefined_(find_undefined_values(*b.shapes.control().root().block->getParent())) {}

bool ShapeChecker::has_claim(const Value& value) const {
  const bool is_regular_across_rows = b_.lanes.rows > 1 && !b_.shapes.stride(&value, 1).is_varying();
  return is_comparable(*value.getType()) && !undefined_.contains(&value) &&
         (!b_.is_varying(&value) || is_regular_across_rows);
}

Value* ShapeChecker::active(const Mask& mask, unsigned row) const {
  return mask.is_full() ? b_.full_mask() : mask.rows[row];
}

AllocaInst* ShapeChecker::record(const Value& key, Type* type, unsigned row) {
  AllocaInst*& variable = records_[{&key, row}];
  if (!variable) {
    variable = b_.variable(b_.wide_type(type));
    IRBuilder<>(variable->getNextNode())
        .CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
  }
  return variable;
}

void ShapeChecker::on_edge(const BasicBlock& from, BasicBlock& to, const Mask& lanes) {
  for (unsigned row = 0; row < b_.lanes.rows; ++row) {
    const auto leave = [&](AllocaInst* variable, Value* values) {
      Value* others = b_.CreateLoad(values->getType(), variable);
      b_.CreateStore(b_.CreateSelect(active(lanes, row), values, others), variable);
    };
    leave(record(to, b_.getInt1Ty(), row), b_.full_mask());
    for (PHINode& phi : to.phis())
      if (has_claim(phi))
        leave(record(phi, phi.getType(), row), b_.wide(phi.getIncomingValueForBlock(&from), row));
  }
}

void ShapeChecker::on_block(const ControlTree::Node& node, const Mask& mask) {
  // Such a loop is entered by one lane after another.
  const bool runs_by_turns = node.divergent_loop && is_float_retry(*node.loop);
  if (!node.parent || runs_by_turns) return;
  const auto read = [&](AllocaInst* variable) {
    return b_.CreateLoad(variable->getAllocatedType(), variable);
  };
  for (unsigned row = 0; row < b_.lanes.rows; ++row) {
    AllocaInst* arrived = record(*node.block, b_.getInt1Ty(), row);
    emit_check(b_, b_.CreateXor(read(arrived), active(mask, row)),
               "a block runs for the lanes that branched to it");
    b_.CreateStore(Constant::getNullValue(arrived->getAllocatedType()), arrived);
  }
  for (PHINode& phi : node.block->phis())
    if (has_claim(phi))
      compare(phi, mask, [&](unsigned row) { return read(record(phi, phi.getType(), row)); });
}

void ShapeChecker::on_instruction(Instruction& instruction, const Mask& mask) {
  // An address is tested where it is accessed, since only there must it be in bounds.
  Instruction* subject = &instruction;
  if (Value* address = accessed_address(instruction))
    subject = dyn_cast<GetElementPtrInst>(address);
  else if (!isa<BinaryOperator, CastInst, CmpInst, SelectInst>(instruction))
    return;
  if (!subject || !has_claim(*subject)) return;

  const auto is_uniform = [&](const Value* operand) { return b_.shapes.is_uniform(operand); };
  const auto is_scalar = [](const Value* operand) { return is_comparable(*operand->getType()); };
  const bool may_trap = subject->isIntDivRem() && !isa<Constant>(subject->getOperand(1));
  if (all_of(subject->operands(), is_uniform) || !all_of(subject->operands(), is_scalar) || may_trap) return;
  compare(*subject, mask, [&](unsigned row) { return compute_each_lane(*subject, row); });
}

Value* ShapeChecker::compute_each_lane(Instruction& instruction, unsigned row) {
  if (isa<PtrToIntInst>(instruction))
    return b_.CreateZExtOrTrunc(b_.address_bits(b_.wide(instruction.getOperand(0), row)),
                                b_.wide_type(instruction.getType()));
  Instruction* copy = instruction.clone();
  copy->dropPoisonGeneratingAnnotations();
  for (Use& operand : copy->operands()) {
    auto* base = isa<GetElementPtrInst>(copy) ? dyn_cast<GetElementPtrInst>(operand) : nullptr;
    operand = base ? compute_each_lane(*base, row) : b_.wide(operand, row);
    if (isa<ICmpInst>(copy) && operand->getType()->isPtrOrPtrVectorTy()) operand = b_.address_bits(operand);
  }
  copy->mutateType(b_.wide_type(instruction.getType()));
  return b_.Insert(copy);
}

void ShapeChecker::compare(Value& value, const Mask& mask, function_ref<Value*(unsigned)> actual) {
  const auto expect = [&](Value* found, Value* claimed, Value* lanes, const std::string& claim) {
    if (value.getType()->isPointerTy()) {
      found = b_.address_bits(found);
      claimed = b_.address_bits(claimed);
    }
    emit_check(b_, b_.CreateLogicalAnd(lanes, emit_difference(b_, found, claimed)), claim);
  };
  const Stride across = b_.shapes.stride(&value, 1);
  Value* first_row = nullptr;
  for (unsigned row = 0; row < b_.lanes.rows; ++row) {
    Value* found = actual(row);
    if (row == 0) first_row = found;
    if (!b_.is_varying(&value))
      expect(found, b_.wide(&value, row), active(mask, row),
             describe(value, b_.shapes.stride(&value), "lanes"));
    if (row == 0 || across.is_varying()) continue;

    Value* claimed = first_row;
    const std::int64_t distance = std::int64_t{across.step} * row;
    if (value.getType()->isPointerTy())
      claimed = b_.CreatePtrAdd(claimed, b_.getInt64(distance));
    else if (distance != 0)
      claimed = b_.CreateAdd(claimed, ConstantInt::getSigned(claimed->getType(), distance));
    expect(found, claimed, b_.CreateAnd(active(mask, 0), active(mask, row)), describe(value, across, "rows"));
  }
}

}  // namespace kl::cpu
