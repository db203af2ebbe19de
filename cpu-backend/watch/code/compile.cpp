#include "cpu-backend/watch/code/compile.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>

#include "cpu-backend/compiler/guarded_run.h"
#include "cpu-backend/compiler/jit/loader.h"
#include "cpu-backend/compiler/passes/expand_roots.h"
#include "cpu-backend/compiler/passes/guard_division.h"
#include "cpu-backend/compiler/passes/inline_calls.h"
#include "cpu-backend/compiler/passes/load_kernel.h"
#include "cpu-backend/compiler/passes/pin_arithmetic.h"
#include "cpu-backend/watch/code/exchanges.h"
#include "cpu-backend/watch/code/flatten.h"
#include "cpu-backend/watch/code/gpu_form.h"
#include "cpu-backend/watch/code/instrument.h"
#include "cpu-backend/watch/code/narrow_vectors.h"
#include "cpu-backend/watch/code/objects.h"
#include "cpu-backend/watch/code/points.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

/// Above this, the quick code generator saves more time than its code loses.
constexpr unsigned most_optimised_instructions = 4000;

/// Returns the variables that the module holds, for `make_resumable`.
std::vector<Constant*> add_hooks(SourceKernel& kernel, const ProgramContext& context, Use use,
                                 Tables& tables) {
  flatten(kernel, use);
  if (use == Use::profile) optimise_as_for_gpu(*kernel.function, context.optimiser);
  Type* pointer = PointerType::getUnqual(context.llvm_context);
  FunctionType* step =
      FunctionType::get(Type::getVoidTy(context.llvm_context), {pointer, pointer, pointer, pointer}, false);
  kernel.function->setName("kl.kernel");
  Draft draft{context, use, move_body(kernel, step, entry_name)};
  draft.tables.start = place_of(draft.function);
  bind_arguments(draft, *kernel.function);
  std::exchange(kernel.function, &draft.function)->eraseFromParent();
  if (use == Use::profile) {
    join_local_accesses(draft);
  } else {
    promote_variables(draft);
    narrow_vector_stores(draft.function);
    narrow_vector_loads(draft.function, max_lanes);
  }
  list_variables(draft);
  bind_address_spaces(draft);
  if (use == Use::trace) announce_lines(draft);
  choose_points(draft);
  instrument(draft);
  bind_work_item(draft);
  std::vector<Constant*> held = give_addresses(draft);
  tables = std::move(draft.tables);
  return held;
}

/// With the ordinary compiler's passes, so that a watched kernel computes what it does unwatched.
std::unique_ptr<Module> settle_arithmetic(SourceKernel kernel, const LaunchContext& context) {
  inline_calls(kernel, context);
  pin_arithmetic(kernel, context);
  WorkItem item{.module = std::move(kernel.module), .function = kernel.function};
  guard_division(item, context);
  Entry entry{.module = std::move(item.module), .function = item.function};
  expand_inverse_roots(entry, context);
  return std::move(entry.module);
}

void verify(const Module& module) {
  std::string faults;
  raw_string_ostream stream(faults);
  if (verifyModule(module, &stream))
    throw CompileError("internal error in the watched kernel: " + faults.substr(0, 2000));
}

}  // namespace

WatchedCode compile_watched(const ProgramIr& program, const KernelInfo& info, Use use,
                            VariableStorage& variables) {
  WatchedCode code;
  std::string object;
  run_guarded([&] {
    Tools tools(program.options);
    const Specialisation facts = Specialisation::general(info, {1, 1, 1});
    const LaunchContext context{{program, info, tools}, facts};
    SourceKernel kernel = load_kernel(context);
    const std::vector<Constant*> held = add_hooks(kernel, context, use, code.tables);
    Function& function = *kernel.function;
    StripDebugInfo(*kernel.module);
    const std::unique_ptr<Module> module = settle_arithmetic(std::move(kernel), context);
    bind_hooks(function);
    make_resumable(function, code.tables, held);
    verify(*module);
    CodeOptions options = program.options;
    options.optimise = function.getInstructionCount() <= most_optimised_instructions;
    object = Target(options).emit_object(*module);
  });
  LoadedCode loaded = load_objects({object}, variables.addresses());
  code.step = reinterpret_cast<Step>(reinterpret_cast<void (*)()>(loaded.entry));
  code.sub_group_size = sub_group_size(info, program.options);
  code.mapping = std::move(loaded.mapping);
  return code;
}

}  // namespace kl::cpu::watch
