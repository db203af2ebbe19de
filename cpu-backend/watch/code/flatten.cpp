#include "cpu-backend/watch/code/flatten.h"

#include "cpu-backend/compiler/diagnostics.h"
#include "cpu-backend/watch/code/draft.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

/// Beyond this, the code generator would take minutes.
constexpr std::uint64_t max_instructions = 1'500'000;

bool is_copy(StringRef name) {
  return name.starts_with("async_work_group_");
}

void announce_meeting(CallBase& call) {
  const StringRef name = callee_name(call);
  const bool has_varying_flags = name == "barrier" && !isa<Constant>(call.getArgOperand(0));
  if (!is_copy(name) && name != "wait_group_events" && !has_varying_flags) return;
  // The events, which come last, are each work-item's own.
  const unsigned shared = is_copy(name) ? call.arg_size() - 1 : 1;
  constexpr std::uint64_t mixer = 0x9e37'79b9'7f4a'7c15;
  IRBuilder<> b(&call);
  Value* hash = b.getInt64(0);
  for (unsigned index = 0; index < shared; ++index) {
    Value* argument = call.getArgOperand(index);
    argument = argument->getType()->isPointerTy() ? b.CreatePtrToInt(argument, b.getInt64Ty())
                                                  : b.CreateZExt(argument, b.getInt64Ty());
    hash = b.CreateAdd(b.CreateMul(hash, b.getInt64(mixer)), argument);
  }
  b.CreateCall(
      call.getModule()->getOrInsertFunction(meeting_name, b.getVoidTy(), b.getInt1Ty(), b.getInt64Ty()),
      {b.getInt1(is_copy(name)), hash});
}

/// Work-item n copies element n, which hides a missing barrier wherever it also wrote that element. So each
/// takes its neighbour's share. `expanded` are the calls that the copy makes.
void rotate_shares(ArrayRef<CallBase*> expanded) {
  const auto* id =
      find_if(expanded, [](CallBase* call) { return callee_name(*call) == "get_local_linear_id"; });
  if (id == expanded.end()) return;
  const SmallVector<llvm::Use*> uses(make_pointer_range((*id)->uses()));
  IRBuilder<> b((*id)->getNextNode());
  const FunctionCallee extent =
      (*id)->getModule()->getOrInsertFunction("_Z14get_local_sizej", b.getInt64Ty(), b.getInt32Ty());
  Value* size = b.getInt64(1);
  for (unsigned d = 0; d < 3; ++d) size = b.CreateMul(size, b.CreateCall(extent, b.getInt32(d)));
  Value* neighbour = b.CreateURem(b.CreateAdd(*id, b.getInt64(1)), size);
  for (llvm::Use* use : uses) use->set(neighbour);
}

/// A built-in's instructions inherit their call's location, and with it this flag. See `place_of`.
void mark_as_built_in(CallBase& call) {
  if (const DILocation* at = call.getDebugLoc().get())
    call.setDebugLoc(DILocation::get(call.getContext(), at->getLine(), at->getColumn(), at->getScope(),
                                     at->getInlinedAt(), /*ImplicitCode=*/true));
}

/// A function that can end without a `return` leaves this variable unset.
void tag_result(Function& function) {
  for (BasicBlock& block : function) {
    const auto* end = dyn_cast<ReturnInst>(block.getTerminator());
    auto* load = dyn_cast_or_null<LoadInst>(end ? end->getReturnValue() : nullptr);
    if (auto* variable = dyn_cast_or_null<AllocaInst>(load ? load->getPointerOperand() : nullptr))
      variable->setMetadata(result_tag, function.getSubprogram());
  }
}

class Flattener {
public:
  explicit Flattener(Use use) : use_(use) {}

  void run(Function& kernel) {
    SmallVector<CallBase*> pending;
    for (Instruction& instruction : instructions(kernel))
      if (auto* call = dyn_cast<CallBase>(&instruction)) pending.push_back(call);
    std::uint64_t size = 0;
    while (!pending.empty()) {
      CallBase* call = pending.pop_back_val();
      Function* callee = call->getCalledFunction();
      if (!callee) throw CompileError("a call does not match the function's definition");
      if (use_ == Use::check) announce_meeting(*call);
      if (callee->getName() == "__kl_host_printf") {
        call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
        call->eraseFromParent();
      } else if (must_expand(*call, *callee)) {
        size += callee->getInstructionCount();
        if (size > max_instructions) throw CompileError("the kernel is too large to watch");
        const bool rotates = use_ == Use::check && is_copy(callee_name(*call));
        if (use_ == Use::profile && !callee->getSubprogram()) mark_as_built_in(*call);
        InlineFunctionInfo info;
        if (const InlineResult result = InlineFunction(*call, info); !result.isSuccess())
          throw CompileError(std::string("a call cannot be expanded: ") + result.getFailureReason());
        if (rotates) rotate_shares(info.InlinedCallSites);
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

  const Use use_;
  DenseMap<Function*, bool> involves_;
};

}  // namespace

void flatten(SourceKernel& kernel, Use use) {
  Function& function = *kernel.function;
  for (Function& other : *kernel.module)
    if (other.getSubprogram()) tag_result(other);
  Flattener(use).run(function);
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
