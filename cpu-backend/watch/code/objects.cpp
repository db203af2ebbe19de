#include "cpu-backend/watch/code/objects.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "cpu-backend/compiler/diagnostics.h"
#include "cpu-backend/watch/code/flatten.h"
#include "cpu-backend/watch/code/source_types.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

constexpr unsigned generic_space = 4;

const DILocalVariable* declaration_of(AllocaInst& variable) {
  const auto records = findDVRDeclares(&variable);
  return records.empty() ? nullptr : records.front()->getVariable();
}

void add_object(Draft& draft, Object object, Value& value) {
  if (draft.objects.size() == max_objects) throw CompileError("the kernel has too many variables to watch");
  draft.tables.objects.push_back(std::move(object));
  draft.objects.push_back(&value);
}

void mark_unset(Draft& draft, AllocaInst& variable, std::string own_name, Place place) {
  Type* type = variable.getAllocatedType();
  std::string name = unset_prefix.str();
  raw_string_ostream(name) << *type;
  IRBuilder<> b(variable.getContext());
  FunctionCallee unset = draft.function.getParent()->getOrInsertFunction(name, type, b.getInt32Ty());
  auto* function = cast<Function>(unset.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  const std::uint32_t site = draft.add_site(
      {.action = Action::declaration, .variable = std::move(own_name), .place = std::move(place)});
  SmallVector<Instruction*> births{&variable};
  for (User* user : variable.users())
    if (auto* marker = dyn_cast<IntrinsicInst>(user);
        marker && marker->getIntrinsicID() == Intrinsic::lifetime_start)
      births.push_back(marker);
  for (Instruction* birth : births) {
    b.SetInsertPoint(birth->getNextNode());
    b.CreateStore(b.CreateCall(unset, b.getInt32(site)), &variable);
  }
}

Object describe(GlobalVariable& variable) {
  const DataLayout& layout = variable.getDataLayout();
  Object object{.name = variable.getName().rsplit('.').second.str(),
                .space = static_cast<AddressSpace>(variable.getAddressSpace()),
                .size = layout.getTypeAllocSize(variable.getValueType())};
  if (variable.isConstant()) object.space = AddressSpace::constant;
  SmallVector<DIGlobalVariableExpression*> records;
  variable.getDebugInfo(records);
  if (!records.empty()) {
    object.name = records.front()->getVariable()->getName();
    object.type = value_type(records.front()->getVariable()->getType());
  }
  return object;
}

void collect_globals(Value& value, SetVector<GlobalVariable*>& found) {
  auto* variable = dyn_cast<GlobalVariable>(&value);
  if (variable && !found.insert(variable)) return;
  if (!variable && !isa<ConstantExpr, ConstantAggregate>(value)) return;
  for (Value* operand : cast<User>(value).operands()) collect_globals(*operand, found);
}

}  // namespace

void bind_arguments(Draft& draft, Function& kernel) {
  IRBuilder<> b(&draft.function.front().front());
  b.SetCurrentDebugLocation({});
  for (Argument& old : kernel.args()) {
    const ArgInfo& arg = draft.context.kernel.args.at(old.getArgNo());
    Value* value = b.CreateAlignedLoad(
        old.getType(), b.CreateConstGEP1_64(b.getInt8Ty(), draft.args(), arg.offset), Align(1), arg.name);
    if (old.hasByValAttr()) {
      cast<Instruction>(value)->eraseFromParent();
      Constant* address = b.getInt64(address_of(draft.objects.size()));
      value = b.Insert(new IntToPtrInst(address, old.getType()));
    }
    old.replaceAllUsesWith(value);
    if (!old.getType()->isPointerTy()) continue;
    const DIType* type = parameter_type(draft.function.getSubprogram(), old.getArgNo());
    Object object{.name = arg.name, .space = arg.address_space, .argument = old.getArgNo()};
    if (arg.kind == ArgKind::value) {
      object.type = value_type(type);
      object.size = arg.size;
    } else {
      object.type = {.kind = ValueType::Kind::array, .size = 0, .parts = {pointee_type(type)}};
    }
    add_object(draft, std::move(object), *value);
  }
}

void promote_variables(Draft& draft) {
  DominatorTree dominators(draft.function);
  // Once a pointer is a value, what it pointed to may become one.
  for (;;) {
    SmallVector<AllocaInst*> variables;
    for (Instruction& instruction : draft.function.front()) {
      auto* variable = dyn_cast<AllocaInst>(&instruction);
      if (variable && isAllocaPromotable(variable) && variable->getAllocatedType()->isSingleValueType() &&
          (draft.use != Use::trace || !declaration_of(*variable)))
        variables.push_back(variable);
    }
    if (variables.empty()) break;
    for (AllocaInst* variable : variables) {
      const DILocalVariable* declaration = declaration_of(*variable);
      if (draft.tracks_marks() && declaration && !declaration->isParameter())
        mark_unset(draft, *variable, declaration->getName().str(), place_of(*declaration));
      const auto* owner = cast_or_null<DISubprogram>(variable->getMetadata(result_tag));
      if (draft.tracks_marks() && !declaration && owner)
        mark_unset(draft, *variable, "the result of " + owner->getName().str(),
                   {owner->getFilename().str(), owner->getLine()});
      for (DbgVariableRecord* record : findDVRDeclares(variable)) record->eraseFromParent();
    }
    PromoteMemToReg(variables, dominators);
  }
  for (Instruction& instruction : make_early_inc_range(instructions(draft.function)))
    if (instruction.use_empty() && callee_name(instruction).starts_with(unset_prefix))
      instruction.eraseFromParent();
}

void list_variables(Draft& draft) {
  SetVector<GlobalVariable*> globals;
  for (Instruction& instruction : instructions(draft.function)) {
    for (Value* operand : instruction.operands()) collect_globals(*operand, globals);
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (!variable) continue;
    const auto size = variable->getAllocationSize(variable->getDataLayout());
    if (!size) throw CompileError("a private array has no fixed size");
    Object object{.size = *size};
    if (const DILocalVariable* declaration = declaration_of(*variable)) {
      object.name = declaration->getName();
      object.function = place_of(*declaration).function;
      object.type = value_type(declaration->getType());
    }
    add_object(draft, std::move(object), *variable);
  }
  for (GlobalVariable* variable : globals) add_object(draft, describe(*variable), *variable);
}

void note_reach(Draft& draft, const Value& pointer, const Site& site) {
  SmallVector<const Value*> bases;
  getUnderlyingObjects(&pointer, bases, nullptr, 0);
  if (all_of(bases, [](const Value* base) { return isa<AllocaInst>(base); })) return;
  const bool is_known = all_of(bases, [&](const Value* base) { return is_contained(draft.objects, base); });
  const unsigned space = pointer.getType()->getPointerAddressSpace();
  const unsigned granule = MinAlign(site.size, site.alignment);
  for (auto [object, value] : zip(draft.tables.objects, draft.objects)) {
    const bool shares_space = space >= generic_space || space == static_cast<unsigned>(object.space);
    if (is_known ? !is_contained(bases, value) : !shares_space) continue;
    object.granule = std::min(object.granule, granule);
    object.may_be_written |= site.changes;
    object.may_be_updated |= site.changes && site.action == Action::atomic;
    object.may_be_read |= !site.changes;
  }
}

std::vector<Constant*> give_addresses(Draft& draft) {
  Function& function = draft.function;
  std::vector<Constant*> held(draft.objects.size());
  for (const auto [index, value] : enumerate(draft.objects)) {
    if (!isa<AllocaInst, GlobalVariable>(value)) continue;
    Constant* number = ConstantInt::get(Type::getInt64Ty(function.getContext()), address_of(index));
    Constant* address = ConstantExpr::getIntToPtr(number, value->getType());
    if (auto* global = dyn_cast<GlobalVariable>(value)) {
      convertUsersOfConstantsToInstructions({global}, &function);
      global->replaceUsesWithIf(address, [&](const llvm::Use& use) {
        const auto* user = dyn_cast<Instruction>(use.getUser());
        return user && user->getFunction() == &function;
      });
      if (draft.tables.objects[index].space != AddressSpace::local) held[index] = global;
    } else {
      value->replaceAllUsesWith(address);
      cast<Instruction>(value)->eraseFromParent();
    }
  }
  draft.objects.clear();
  return held;
}

}  // namespace kl::cpu::watch
