#include "cpu-backend/watch/code/draft.h"

#include <llvm/IR/MDBuilder.h>

#include "cpu-backend/builtins/mangled_name.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

constexpr StringRef hook_prefix = "kl.hook.";

const DILocation* line_of(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc().get();
  return location && location->getLine() != 0 ? location : nullptr;
}

const DILocation* nearest_line(const Instruction& instruction) {
  if (const DILocation* own = line_of(instruction)) return own;
  for (const User* user : instruction.users())
    if (const DILocation* used = line_of(*cast<Instruction>(user))) return used;
  for (const Value* operand : reverse(instruction.operands()))
    if (const auto* source = dyn_cast<Instruction>(operand); source && line_of(*source))
      return line_of(*source);
  for (const Instruction* before = &instruction; before; before = before->getPrevNode())
    if (line_of(*before)) return line_of(*before);
  return nullptr;
}

/// Clang gives a kernel's body a function of its own, which the kernel calls.
std::string function_name(const DISubprogram* function) {
  StringRef name = function ? function->getName() : "";
  name.consume_front("__clang_ocl_kern_imp_");
  return name.str();
}

}  // namespace

Value* Draft::field(IRBuilderBase& b, std::size_t offset) const {
  return b.CreateConstGEP1_64(b.getInt8Ty(), port(), offset);
}

Value* Draft::call_hook(IRBuilderBase& b, std::size_t offset, std::uint32_t number,
                        ArrayRef<Value*> arguments, Type* result) const {
  SmallVector<Value*> values{port(), b.getInt32(number)};
  for (Value* argument : arguments) {
    const bool is_pointer = argument->getType()->isPointerTy();
    values.push_back(is_pointer ? b.CreatePtrToInt(argument, b.getInt64Ty())
                                : b.CreateZExt(argument, b.getInt64Ty()));
  }
  const auto types = map_to_vector(values, [](const Value* value) { return value->getType(); });
  FunctionType* type = FunctionType::get(result ? result : b.getVoidTy(), types, false);
  return b.CreateCall(function.getParent()->getOrInsertFunction((hook_prefix + Twine(offset)).str(), type),
                      values);
}

void bind_hooks(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    StringRef name = callee_name(instruction);
    std::uint64_t offset = 0;
    if (!name.consume_front(hook_prefix) || name.getAsInteger(10, offset)) continue;
    IRBuilder<> b(&instruction);
    Value* field = b.CreateConstGEP1_64(b.getInt8Ty(), function.getArg(1), offset);
    cast<CallInst>(instruction).setCalledOperand(b.CreateLoad(b.getPtrTy(), field));
  }
}

std::uint32_t Draft::add_site(Site site) {
  tables.sites.push_back(std::move(site));
  return tables.sites.size() - 1;
}

Place place_of(const Instruction& instruction) {
  if (const DILocation* at = nearest_line(instruction)) {
    // The inside of a built-in belongs to none of the program's functions.
    return {at->getFilename().str(), at->getLine(), at->getColumn(),
            at->isImplicitCode() ? "" : function_name(at->getScope()->getSubprogram())};
  }
  return place_of(*instruction.getFunction());
}

Place place_of(const Function& function) {
  const DISubprogram* kernel = function.getSubprogram();
  return kernel ? Place{kernel->getFilename().str(), kernel->getLine(), 0, function_name(kernel)} : Place{};
}

Place place_of(const DILocalVariable& variable) {
  return {variable.getFilename().str(), variable.getLine(), 0,
          function_name(variable.getScope()->getSubprogram())};
}

StringRef callee_name(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || !call->getCalledFunction()) return {};
  const StringRef name = call->getCalledFunction()->getName();
  const auto parsed = parse_mangled_name(name);
  return parsed ? parsed->name : name;
}

unsigned lanes_of(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

Instruction* rarely(Value* condition, Instruction* before) {
  return SplitBlockAndInsertIfThen(condition, before, false,
                                   MDBuilder(before->getContext()).createUnlikelyBranchWeights());
}

}  // namespace kl::cpu::watch
