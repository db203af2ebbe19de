#include "cpu-backend/builtins/sub_group_call.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <array>

namespace kl::cpu {
namespace {

using namespace llvm;

constexpr StringLiteral prefix = "kl.sub_group.";
constexpr std::array<StringLiteral, 5> operation_names{"barrier", "ballot", "shuffle", "reduce", "scan"};
constexpr const char* size_attribute = "kl-sub-group-size";

Value* extreme(IRBuilderBase& b, CmpInst::Predicate beats, Value* x, Value* y) {
  return b.CreateSelect(b.CreateOr(b.CreateFCmp(beats, x, y), b.CreateFCmpUNO(y, y)), x, y);
}

}  // namespace

Value* create_sub_group_call(IRBuilderBase& b, SubGroupOperation operation, ArrayRef<Value*> args) {
  Type* result = args.empty() ? b.getVoidTy() : args.front()->getType();
  if (operation == SubGroupOperation::ballot) result = b.getInt64Ty();
  std::string name;
  raw_string_ostream(name) << prefix << operation_names.at(static_cast<std::size_t>(operation)) << '.'
                           << *result;
  const auto parameters = map_to_vector(args, [](const Value* arg) { return arg->getType(); });
  FunctionCallee callee = b.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(result, parameters, false));
  auto* function = cast<Function>(callee.getCallee());
  function->setConvergent();
  function->setDoesNotThrow();
  function->setWillReturn();
  // The result depends on which lanes are on. An effect keeps LLVM from moving or merging the calls.
  if (operation != SubGroupOperation::barrier) function->setOnlyAccessesInaccessibleMemory();
  return b.CreateCall(callee, args);
}

std::optional<SubGroupOperation> sub_group_operation(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  StringRef name = call ? call->getCalledOperand()->getName() : "";
  if (!name.consume_front(prefix)) return std::nullopt;
  return static_cast<SubGroupOperation>(find(operation_names, name.split('.').first) -
                                        operation_names.begin());
}

bool has_sub_group_calls(const Function& function) {
  return any_of(instructions(function),
                [](const Instruction& i) { return sub_group_operation(i).has_value(); });
}

void set_sub_group_size(Module& module, unsigned size) {
  for (Function& function : module)
    if (function.getName().starts_with(prefix)) function.addFnAttr(size_attribute, std::to_string(size));
}

unsigned sub_group_size_at(const Instruction& call) {
  return cast<CallInst>(call).getCalledFunction()->getFnAttributeAsParsedInteger(size_attribute);
}

Value* combine(IRBuilderBase& b, Combiner combiner, Value* x, Value* y) {
  const bool is_real = x->getType()->isFPOrFPVectorTy();
  switch (combiner) {
    case Combiner::add:
      return is_real ? b.CreateFAdd(x, y) : b.CreateAdd(x, y);
    case Combiner::multiply:
      return is_real ? b.CreateFMul(x, y) : b.CreateMul(x, y);
    case Combiner::min:
      return is_real ? extreme(b, CmpInst::FCMP_OLT, x, y) : b.CreateBinaryIntrinsic(Intrinsic::smin, x, y);
    case Combiner::max:
      return is_real ? extreme(b, CmpInst::FCMP_OGT, x, y) : b.CreateBinaryIntrinsic(Intrinsic::smax, x, y);
    case Combiner::unsigned_min:
      return b.CreateBinaryIntrinsic(Intrinsic::umin, x, y);
    case Combiner::unsigned_max:
      return b.CreateBinaryIntrinsic(Intrinsic::umax, x, y);
    case Combiner::bit_and:
      return b.CreateAnd(x, y);
    case Combiner::bit_or:
      return b.CreateOr(x, y);
    default:
      return b.CreateXor(x, y);
  }
}

Constant* neutral_element(Combiner combiner, Type* type, bool exclusive) {
  if (type->isFPOrFPVectorTy()) {
    if (combiner == Combiner::add) return ConstantFP::getZero(type, /*Negative=*/!exclusive);
    if (combiner == Combiner::multiply) return ConstantFP::get(type, 1);
    return exclusive ? ConstantFP::getInfinity(type, /*Negative=*/combiner == Combiner::max)
                     : ConstantFP::getNaN(type);
  }
  const unsigned bits = type->getScalarSizeInBits();
  switch (combiner) {
    case Combiner::multiply:
      return ConstantInt::get(type, 1);
    case Combiner::min:
      return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
    case Combiner::max:
      return ConstantInt::get(type, APInt::getSignedMinValue(bits));
    case Combiner::unsigned_min:
    case Combiner::bit_and:
      return Constant::getAllOnesValue(type);
    default:
      return Constant::getNullValue(type);
  }
}

}  // namespace kl::cpu
