#include "cpu-backend/watch/code/flatten.h"

#include "cpu-backend/compiler/diagnostics.h"
#include "cpu-backend/watch/code/subject.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

/// Beyond this, the code generator would take minutes.
constexpr std::uint64_t max_instructions = 1'500'000;

class Flattener {
public:
  void run(Function& kernel) {
    SmallVector<CallBase*> pending;
    for (Instruction& instruction : instructions(kernel))
      if (auto* call = dyn_cast<CallBase>(&instruction)) pending.push_back(call);
    std::uint64_t size = 0;
    while (!pending.empty()) {
      CallBase* call = pending.pop_back_val();
      Function* callee = call->getCalledFunction();
      if (!callee) throw CompileError("a call does not match the function's definition");
      if (callee->getName() == "__kl_host_printf") {
        call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
        call->eraseFromParent();
      } else if (must_expand(*call, *callee)) {
        size += callee->getInstructionCount();
        if (size > max_instructions) throw CompileError("the kernel is too large to watch");
        InlineFunctionInfo info;
        if (const InlineResult result = InlineFunction(*call, info); !result.isSuccess())
          throw CompileError(std::string("a call cannot be expanded: ") + result.getFailureReason());
        append_range(pending, info.InlinedCallSites);
      }
    }
  }

private:
  bool must_expand(const CallBase& call, Function& callee) {
    if (callee.isDeclaration()) return false;
    if (callee.getSubprogram()) return true;
    const StringRef name = callee_name(call);
    if (name.starts_with("read_image") || name.starts_with("write_image") || name.starts_with("get_image_"))
      return false;
    // These two pass some lanes on and drop others, which their marks must follow.
    if (name == "select" || name.starts_with("shuffle")) return true;
    const auto is_pointer = [](const Argument& argument) { return argument.getType()->isPointerTy(); };
    return any_of(callee.args(), is_pointer) || involves_others(callee);
  }

  /// Whether it fences, or needs a function that only the compiler can define.
  bool involves_others(Function& function) {
    if (const auto known = involves_.find(&function); known != involves_.end()) return known->second;
    const bool result =
        function.isDeclaration()
            ? !function.isIntrinsic() && !function.getName().starts_with("__kl_host_")
            : any_of(instructions(function), [&](Instruction& instruction) {
                const auto* call = dyn_cast<CallInst>(&instruction);
                return isa<FenceInst>(instruction) || (call && involves_others(*call->getCalledFunction()));
              });
    return involves_[&function] = result;
  }

  DenseMap<Function*, bool> involves_;
};

}  // namespace

void flatten(SourceKernel& kernel) {
  Function& function = *kernel.function;
  Flattener().run(function);
  removeUnreachableBlocks(function);
  for (BasicBlock& block : function) {
    if (!isa<UnreachableInst>(block.getTerminator())) continue;
    block.getTerminator()->eraseFromParent();
    ReturnInst::Create(function.getContext(), &block);
  }
  for (Function& other : *kernel.module)
    if (&other != &function && other.getSubprogram()) other.deleteBody();
}

Function& move_body(SourceKernel& kernel, FunctionType* type, StringRef name) {
  Function* made = Function::Create(type, GlobalValue::ExternalLinkage, name, *kernel.module);
  made->setDoesNotThrow();
  made->splice(made->end(), kernel.function);
  made->setSubprogram(kernel.function->getSubprogram());
  kernel.function->setSubprogram(nullptr);
  return *made;
}

}  // namespace kl::cpu::watch
