#include "cpu-backend/compiler/passes/load_kernel.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

#include "cpu-backend/builtins/linking/link.h"
#include "cpu-backend/compiler/ir/program_variables.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Reads the bodies that `root` can reach and drops the others, so a kernel never pays for its neighbours.
void keep_reachable(Module& module, Function& root) {
  SetVector<Function*> reached;
  reached.insert(&root);
  for (unsigned i = 0; i < reached.size(); ++i) {
    if (Error error = reached[i]->materialize()) throw CompileError(toString(std::move(error)));
    for (Instruction& instruction : instructions(reached[i]))
      for (Value* operand : instruction.operands())
        if (auto* callee = dyn_cast<Function>(operand)) reached.insert(callee);
  }
  for (Function& function : module) {
    function.setComdat(nullptr);
    if (!reached.contains(&function)) function.deleteBody();
  }
  if (Error error = module.materializeAll()) throw CompileError(toString(std::move(error)));
  for (Function& function : make_early_inc_range(module))
    if (!reached.contains(&function) && function.use_empty()) function.eraseFromParent();
}

void allow_fusing(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (isa<BinaryOperator>(instruction) && isa<FPMathOperator>(instruction))
        instruction.setHasAllowContract(true);
}

}  // namespace

SourceKernel load_kernel(const ProgramContext& context) {
  auto module = getLazyBitcodeModule(MemoryBufferRef(context.program.bitcode, context.kernel.name),
                                     context.llvm_context);
  if (!module) throw CompileError(toString(module.takeError()));
  Function* kernel = (*module)->getFunction(context.kernel.name);
  if (!kernel) throw CompileError("the program has no kernel '" + context.kernel.name + "'");
  keep_reachable(**module, *kernel);
  refer_to_variables(**module);
  // The built-ins choose for themselves what to fuse.
  if (context.options.mad_enable) allow_fusing(**module);
  SourceKernel stage{
      link_builtins(std::move(*module), context.options.fast_math ? Accuracy::relaxed : Accuracy::full)};
  stage.function = stage.module->getFunction(context.kernel.name);
  context.target.adopt(*stage.module);
  context.remarks.set_kernel(*stage.function);
  return stage;
}

}  // namespace kl::cpu
