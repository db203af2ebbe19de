#include "cpu-backend/builtins/linking/link.h"

#include "cpu-backend/builtins/families/family.h"
#include "cpu-backend/builtins/linking/printf_lowering.h"
#include "cpu-backend/builtins/opaque_types.h"

namespace kl::cpu {
namespace {

using namespace llvm;

Emitter find_emitter(StringRef name) {
  for (const auto find :
       {find_conversion, find_vector_access, find_relational, find_atomic, find_work_group_function,
        find_image_function, find_collective, find_block_access, find_bit_function, find_library_function})
    if (const Emitter emitter = find(name)) return emitter;
  return nullptr;
}

bool is_left_to_compiler(StringRef name) {
  return is_contained(
      {"get_work_dim", "get_global_id", "get_global_size", "get_global_offset", "get_local_id",
       "get_local_size", "get_group_id", "get_num_groups", "get_enqueued_local_size", "get_sub_group_id",
       "get_sub_group_local_id", "get_max_sub_group_size", "barrier"},
      name);
}

/// A declaration to define, with its mangled name and the plain name of the function that is to serve.
struct Use {
  Function* function;
  std::string mangled;
  std::string name;
};

/// Gives the calls whose exponent is a constant a declaration of their own, if there are any.
Function* split_constant_exponents(Function& power) {
  Function* special = nullptr;
  for (User* user : make_early_inc_range(power.users())) {
    auto* call = cast<CallInst>(user);
    if (!isa<Constant>(call->getArgOperand(1))) continue;
    if (!special) {
      special =
          Function::Create(power.getFunctionType(), power.getLinkage(), "constant_power", power.getParent());
      special->setCallingConv(power.getCallingConv());
    }
    call->setCalledFunction(special);
  }
  return special;
}

std::vector<Use> find_uses(Module& module, Accuracy accuracy) {
  std::vector<Use> uses;
  for (Function& function : module) {
    const auto parsed = parse_mangled_name(function.getName());
    if (!function.isDeclaration() || !parsed || !find_emitter(parsed->name)) continue;
    const std::string mangled = function.getName().str(), name = parsed->name.str();
    if (name == "pow" || name == "pown")
      if (Function* special = split_constant_exponents(function))
        uses.push_back({special, mangled, "constant_" + name});
    const bool relax =
        accuracy == Accuracy::relaxed && parsed->element == "f" && Library::has_family("relaxed_" + name);
    uses.push_back({&function, mangled, relax ? "relaxed_" + name : name});
  }
  return uses;
}

void define(const Use& use, Library& library) {
  Function& function = *use.function;
  LLVMContext& context = function.getContext();
  function.setLinkage(Function::InternalLinkage);
  function.setAttributes(function.getAttributes().removeFnAttributes(context));
  function.setDoesNotThrow();

  IRBuilder<> ir(BasicBlock::Create(context, "", &function));
  Overload overload{parse_mangled_name(use.mangled).value(), function, ir, library};
  overload.name = use.name;
  Value* result = find_emitter(use.name)(overload);
  if (function.getReturnType()->isVoidTy()) {
    ir.CreateRetVoid();
  } else {
    ir.CreateRet(result);
  }
}

}  // namespace

std::unique_ptr<Module> link_builtins(std::unique_ptr<Module> module, Accuracy accuracy) {
  replace_opaque_types(*module);
  lower_printf(*module);
  const std::vector<Use> uses = find_uses(*module, accuracy);
  if (uses.empty()) return module;

  Library library(*module);
  // This also keeps a program's own `min` or `dot` from replacing the one that other built-ins call.
  for (Function& function : *module)
    if (library.defines(function.getName())) function.setName(function.getName() + ".program");
  for (const Use& use : uses) define(use, library);
  std::move(library).link();
  return module;
}

bool is_builtin(std::string_view mangled) {
  const auto parsed = parse_mangled_name(mangled);
  if (parsed) return is_left_to_compiler(parsed->name) || find_emitter(parsed->name);
  return is_contained(
             {"printf", "__translate_sampler_initializer", "__to_global", "__to_local", "__to_private"},
             mangled) ||
         mangled.starts_with("llvm.");
}

}  // namespace kl::cpu
