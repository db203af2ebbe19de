#include "cpu-backend/compiler/passes/load_kernel.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

#include "cpu-backend/builtins/linking/link.h"
#include "cpu-backend/compiler/ir/program_variables.h"
#include "cpu-backend/compiler/reachable.h"

using namespace llvm;

namespace kl::cpu {
namespace {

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
  // A kernel never pays for its neighbours.
  keep_reachable(**module, {kernel});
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
