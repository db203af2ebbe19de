#include "cpu-backend/compiler/passes/inline_calls.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "cpu-backend/builtins/sub_group_call.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/passes/make_subroutine.h"
#include "cpu-backend/compiler/passes/unroll_loops.h"

using namespace llvm;

namespace kl::cpu {
namespace {

// In instructions.
/// Far above real kernels, yet reached within seconds by calls that multiply at every level.
constexpr std::uint64_t max_instructions = 4'000'000;
/// A call saves and restores the vector registers, which a smaller function would not repay.
constexpr std::uint64_t least_subroutine = 200;
constexpr std::uint64_t least_noinline_subroutine = 24;
/// Copies of one function up to this size take about a seventh of a second to compile.
constexpr std::uint64_t max_copied = 2'000;
/// Arrays that go by reference cannot become registers, so copies are worth a longer wait.
constexpr std::uint64_t max_copied_with_references = 12'000;
constexpr std::uint64_t max_noinline_copied_with_references = 4'000;

/// The calls in `function` of functions that have a body from the source.
SmallVector<CallInst*> calls_in(Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call) continue;
    const Function* callee = call->getCalledFunction();
    if (!callee) throw CompileError("a call does not match the function's definition");
    if (!callee->isDeclaration() && !is_subroutine(*callee)) calls.push_back(call);
  }
  return calls;
}

/// Gives the calls that the body brings with it.
SmallVector<CallBase*, 8> expand(CallInst& call) {
  call.setAttributes({});
  InlineFunctionInfo info;
  if (const InlineResult result = InlineFunction(call, info, false, nullptr, false); !result.isSuccess())
    throw CompileError(std::string("a call cannot be expanded: ") + result.getFailureReason());
  return info.InlinedCallSites;
}

bool is_alias_fact(unsigned kind, MDNode*) {
  return is_contained({LLVMContext::MD_tbaa, LLVMContext::MD_tbaa_struct, LLVMContext::MD_alias_scope,
                       LLVMContext::MD_noalias},
                      kind);
}

/// Private arrays leave the stack later, and markers of their lifetime would outlive what they describe.
void drop_hints(Function& function) {
  for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    instruction.dropDbgRecords();
    instruction.eraseMetadataIf(is_alias_fact);
    if (instruction.isLifetimeStartOrEnd() || isa<NoAliasScopeDeclInst, AssumeInst>(instruction))
      instruction.eraseFromParent();
  }
}

class Inliner {
public:
  Inliner(const ProgramContext& context, bool keeps_calls) : context_(context), keeps_calls_(keeps_calls) {}

  /// Callees are flattened and tidied first, so that this work is done once however often they are called.
  void run(Function& kernel) {
    list_callees_first(kernel);
    callees_[&kernel].copies = 1;
    for (auto& [function, caller] : reverse(callees_)) {
      for (const CallInst* call : calls_in(*function)) {
        std::uint64_t& copies = callees_[call->getCalledFunction()].copies;
        copies = SaturatingAdd(copies, caller.copies);
      }
    }
    for (auto& [function, callee] : callees_) {
      flatten(*function);
      callee.size = function->getInstructionCount();
      if (keeps_calls_ && callee.copies > 1) try_to_keep(*function, callee);
    }
    bind_calls(kernel, nullptr);
  }

private:
  struct Callee {
    std::uint64_t copies = 0;  ///< that there would be if all calls were expanded
    std::uint64_t size = 0;    ///< once it is flat
    std::optional<Subroutine> by_values;
    bool may_take_references = false;  ///< that form is made when a call first needs it
    std::optional<Subroutine> by_reference;

    bool may_be_kept() const { return by_values || may_take_references || by_reference; }
  };

  void list_callees_first(Function& function) {
    if (callees_.contains(&function)) return;
    if (!active_.insert(&function).second)
      throw CompileError("'" + demangle(function.getName()) +
                         "' is recursive, which OpenCL C does not allow");
    for (const CallInst* call : calls_in(function)) list_callees_first(*call->getCalledFunction());
    callees_.try_emplace(&function);
  }

  void count_expansion(const CallInst& call, std::uint64_t& size) {
    size += callees_[call.getCalledFunction()].size;
    if (size > max_instructions)
      throw CompileError("'" + demangle(call.getFunction()->getName()) +
                         "' is too large once its calls are expanded");
  }

  void tidy(Function& function) const {
    drop_hints(function);
    if (context_.options.optimise && isa<AllocaInst>(function.front().front()))
      context_.optimiser.run(function, "sroa,simplifycfg");
  }

  /// Leaves the calls of kept functions as they are, until it is known where their pointers lead.
  void flatten(Function& function) {
    SmallVector<CallInst*> calls = calls_in(function);
    erase_if(calls, [&](const CallInst* call) { return callees_[call->getCalledFunction()].may_be_kept(); });
    std::uint64_t size = function.getInstructionCount();
    for (const CallInst* call : calls) count_expansion(*call, size);
    for (CallInst* call : calls) expand(*call);
    tidy(function);
  }

  /// A call that cannot be one of the subroutine is expanded after all.
  void bind_calls(Function& function, Assumptions* assumed) {
    SmallVector<CallInst*> calls = calls_in(function);
    if (calls.empty()) return;
    std::uint64_t size = function.getInstructionCount();
    while (!calls.empty()) {
      CallInst& call = *calls.pop_back_val();
      if (keep(call, assumed)) continue;
      count_expansion(call, size);
      for (CallBase* inner : expand(call))
        if (callees_.contains(inner->getCalledFunction())) calls.push_back(cast<CallInst>(inner));
    }
    tidy(function);
  }

  Function& bound_copy(Function& function, Assumptions& assumed) {
    ValueToValueMapTy map;
    Function* body = CloneFunction(&function, map);
    body->setLinkage(GlobalValue::InternalLinkage);
    bind_calls(*body, &assumed);
    return *body;
  }

  void try_to_keep(Function& function, Callee& callee) {
    const bool is_noinline = function.hasFnAttribute(Attribute::NoInline);
    const std::uint64_t size = callee.size + growth_by_unrolling(function);
    const std::uint64_t copied = SaturatingMultiply(callee.copies - 1, size);
    if (is_noinline ? callee.size < least_noinline_subroutine
                    : size < least_subroutine || copied <= max_copied)
      return;
    if (Assumptions assumed; context_.options.optimise)
      callee.by_values = make_subroutine(bound_copy(function, assumed), assumed, context_);
    // Its arrays are then likely to be in memory anyway.
    const auto takes_only_references = [&](const CallInst* call) {
      const Callee& inner = callees_[call->getCalledFunction()];
      return !inner.by_values && inner.may_be_kept();
    };
    callee.may_take_references =
        any_of(calls_in(function), takes_only_references) ||
        copied > (is_noinline ? max_noinline_copied_with_references : max_copied_with_references);
  }

  bool keep(CallInst& call, Assumptions* assumed) {
    Function& function = *call.getCalledFunction();
    Callee& callee = callees_[&function];
    if (callee.by_values && bind_call(call, *callee.by_values, assumed)) return true;
    if (std::exchange(callee.may_take_references, false)) {
      Assumptions none{.are_allowed = false};
      callee.by_reference = make_referring_subroutine(bound_copy(function, none), context_);
    }
    return callee.by_reference && bind_call(call, *callee.by_reference, assumed);
  }

  const ProgramContext& context_;
  bool keeps_calls_;
  SmallPtrSet<Function*, 16> active_;
  MapVector<Function*, Callee> callees_;
};

void inline_into_kernel(SourceKernel& stage, const ProgramContext& context, bool keeps_calls) {
  Module& module = *stage.module;
  Function* kernel = stage.function;
  Inliner(context, keeps_calls).run(*kernel);
  for (Function& function : module)
    if (&function != kernel && !function.isDeclaration() && !is_subroutine(function)) function.deleteBody();
  drop_unreached_subroutines(*kernel);
  // A block holds its function's address, but is always called directly.
  for (Function& function : module) {
    const auto is_data = [](const Use& use) { return !isa<CallInst>(use.getUser()); };
    function.replaceUsesWithIf(Constant::getNullValue(function.getType()), is_data);
  }
  for (Function& function : make_early_inc_range(module))
    if (&function != kernel && function.use_empty()) function.eraseFromParent();
}

}  // namespace

void inline_calls(SourceKernel& stage, const ProgramContext& context) {
  inline_into_kernel(stage, context, /*keeps_calls=*/false);
}

void inline_cheap_calls(SourceKernel& stage, const ProgramContext& context) {
  // With sub-groups there must be lanes, which not every subroutine allows.
  const bool has_sub_groups = any_of(*stage.module, has_sub_group_calls);
  inline_into_kernel(stage, context, !has_sub_groups);
}

void inline_image_calls(WorkItem& stage, const LaunchContext& context) {
  bool has_expanded = false;
  for (const auto [index, arg] : enumerate(context.kernel.args)) {
    if (arg.kind != ArgKind::image || !context.facts.args[index].value) continue;
    Argument& image = *parameter(*stage.function, Param::first_argument, index);
    for (;;) {
      const auto call = find_if(image.users(),
                                [](const User* user) { return called_subroutine(*cast<Instruction>(user)); });
      if (call == image.user_end()) break;
      expand(*cast<CallInst>(*call));
      has_expanded = true;
    }
  }
  if (has_expanded) drop_unreached_subroutines(*stage.function);
}

}  // namespace kl::cpu
