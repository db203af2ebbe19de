#include "cpu-backend/compiler/passes/inline_calls.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace kl::cpu {
namespace {

/// Far above real kernels, yet reached within seconds by calls that multiply at every level.
constexpr std::uint64_t max_instructions = 4'000'000;

class Inliner {
public:
  explicit Inliner(const ProgramContext& context) : context_(context) {}

  /// Callees are flattened and tidied first, so that this work is done once however often they are called.
  void flatten(Function& function) {
    if (sizes_.contains(&function)) return;
    if (!active_.insert(&function).second)
      throw CompileError("'" + demangle(function.getName()) +
                         "' is recursive, which OpenCL C does not allow");
    for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);

    SmallVector<CallInst*> calls;
    std::uint64_t size = function.getInstructionCount();
    for (Instruction& instruction : instructions(function)) {
      instruction.dropDbgRecords();
      instruction.eraseMetadataIf([](unsigned kind, MDNode*) { return is_alias_fact(kind); });
      auto* call = dyn_cast<CallInst>(&instruction);
      if (!call) continue;
      Function* callee = call->getCalledFunction();
      if (!callee) throw CompileError("a call does not match the function's definition");
      if (callee->isDeclaration()) continue;
      flatten(*callee);
      size += sizes_[callee];
      calls.push_back(call);
    }
    if (size > max_instructions)
      throw CompileError("'" + demangle(function.getName()) + "' is too large once its calls are expanded");
    for (CallInst* call : calls) {
      call->setAttributes({});
      InlineFunctionInfo info;
      if (const InlineResult result = InlineFunction(*call, info, false, nullptr, false); !result.isSuccess())
        throw CompileError(std::string("a call cannot be expanded: ") + result.getFailureReason());
    }
    if (context_.options.optimise && isa<AllocaInst>(function.front().front()))
      context_.optimiser.run(function, "sroa,simplifycfg");
    sizes_[&function] = function.getInstructionCount();
  }

private:
  static bool is_alias_fact(unsigned kind) {
    return is_contained({LLVMContext::MD_tbaa, LLVMContext::MD_tbaa_struct, LLVMContext::MD_alias_scope,
                         LLVMContext::MD_noalias},
                        kind);
  }

  const ProgramContext& context_;
  SmallPtrSet<Function*, 16> active_;
  DenseMap<Function*, std::uint64_t> sizes_;
};

}  // namespace

void inline_calls(SourceKernel& stage, const ProgramContext& context) {
  Module& module = *stage.module;
  Function* kernel = stage.function;
  Inliner(context).flatten(*kernel);
  for (Function& function : module)
    if (&function != kernel && !function.isDeclaration()) function.deleteBody();
  // A block holds its function's address, but is always called directly.
  for (Function& function : module) {
    const auto is_data = [](const Use& use) { return !isa<CallInst>(use.getUser()); };
    function.replaceUsesWithIf(Constant::getNullValue(function.getType()), is_data);
  }
  for (Function& function : make_early_inc_range(module))
    if (&function != kernel && function.use_empty()) function.eraseFromParent();

  // Private arrays leave the stack later, and these markers would outlive what they describe.
  for (Instruction& instruction : make_early_inc_range(instructions(kernel)))
    if (instruction.isLifetimeStartOrEnd() || isa<NoAliasScopeDeclInst, AssumeInst>(instruction))
      instruction.eraseFromParent();
}

}  // namespace kl::cpu
