#include "cpu-backend/watch/code/gpu_code.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <boost/algorithm/string/replace.hpp>

#include "cpu-backend/builtins/mangled_name.h"
#include "cpu-backend/compiler/guarded_run.h"
#include "cpu-backend/compiler/passes/inline_calls.h"
#include "cpu-backend/compiler/passes/load_kernel.h"
#include "cpu-backend/watch/code/draft.h"
#include "cpu-backend/watch/code/gpu_port.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

constexpr unsigned gpu_generic_space = 4;

std::unique_ptr<TargetMachine> machine_for(const std::string& processor, bool is_amd) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  const Triple triple(is_amd ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda");
  std::string error;
  const llvm::Target* target = TargetRegistry::lookupTarget(triple, error);
  if (!target) throw CompileError(error);
  if (!std::unique_ptr<MCSubtargetInfo>(target->createMCSubtargetInfo(triple, "", ""))
           ->isCPUStringValid(processor))
    throw CompileError("LLVM does not know the GPU '" + processor + "'");
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(triple, processor, "", {}, Reloc::PIC_));
}

/// Private and generic pointers both become flat ones, and a cast within one address space is not allowed.
void hide_private_casts(Function& kernel) {
  const auto is_flat = [](const Type* type) {
    return is_contained({0U, gpu_generic_space}, type->getPointerAddressSpace());
  };
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    for (llvm::Use& operand : instruction.operands()) {
      const auto* cast = dyn_cast<AddrSpaceCastOperator>(operand.get());
      if (cast && isa<ConstantPointerNull>(cast->getPointerOperand()))
        operand = Constant::getNullValue(cast->getType());
    }
    auto* cast = dyn_cast<AddrSpaceCastInst>(&instruction);
    if (!cast || !is_flat(cast->getSrcTy()) || !is_flat(cast->getDestTy())) continue;
    IRBuilder<> b(cast);
    cast->replaceAllUsesWith(
        b.CreateIntToPtr(b.CreatePtrToInt(cast->getOperand(0), b.getInt64Ty()), cast->getType()));
    cast->eraseFromParent();
  }
}

/// Address spaces are numbered otherwise on a GPU. They are a part of every type, and only the text lets them
/// all be changed at once.
std::unique_ptr<Module> renumber_spaces(Module& module, const TargetMachine& machine, bool is_amd) {
  module.setDataLayout(DataLayout());
  // PTX allows no dot in a name.
  for (GlobalVariable& variable : module.globals())
    variable.setName(boost::replace_all_copy(variable.getName().str(), ".", "_"));
  std::string text;
  raw_string_ostream(text) << module;
  boost::replace_all(text, " addrspace(4)", "");
  boost::replace_all(text, " addrspace(2)", is_amd ? " addrspace(4)" : " addrspace(1)");

  SMDiagnostic fault;
  auto parsed = parseAssemblyString(text, fault, module.getContext());
  if (!parsed) throw CompileError("the kernel cannot be compiled for a GPU: " + fault.getMessage().str());
  // The parser verifies the module, which is not yet fit for its target.
  parsed->setTargetTriple(machine.getTargetTriple());
  parsed->setDataLayout(machine.createDataLayout());
  return parsed;
}

std::string optimise_and_emit(Module& module, TargetMachine& machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(module, modules);
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile))
    throw CompileError("LLVM cannot generate code for this GPU");
  passes.run(module);
  return text.str().str();
}

std::uint64_t figure(StringRef assembly, StringRef key) {
  std::uint64_t value = 0;
  assembly.split(key).second.ltrim().consumeInteger(10, value);
  return value;
}

}  // namespace

GpuCode compile_for_gpu(const ProgramIr& program, const KernelInfo& info, const std::string& processor,
                        const Extent& local) {
  GpuCode code;
  run_guarded([&] {
    const bool is_amd = processor.starts_with("gfx");
    const std::unique_ptr<TargetMachine> machine = machine_for(processor, is_amd);
    Tools tools(program.options);
    const ProgramContext context(program, info, tools);
    SourceKernel kernel = load_kernel(context);
    StripDebugInfo(*kernel.module);
    for (Function& function : *kernel.module) {
      const auto parsed = parse_mangled_name(function.getName());
      if (parsed && (parsed->name.starts_with("read_image") || parsed->name.starts_with("write_image")))
        function.deleteBody();
    }
    inline_calls(kernel, context);
    hide_private_casts(*kernel.function);
    const std::unique_ptr<Module> module = renumber_spaces(*kernel.module, *machine, is_amd);
    const unsigned warp = processor.starts_with("gfx9") ? 64 : 32;
    port_to_gpu(*module->getFunction(info.name), {is_amd, warp, local});
    std::string faults;
    if (raw_string_ostream stream(faults); verifyModule(*module, &stream))
      throw CompileError("the kernel cannot be compiled for a GPU: " + faults.substr(0, faults.find('\n')));
    code.text = optimise_and_emit(*module, *machine);
  });
  code.registers = figure(code.text, ".vgpr_count:");
  code.scalar_registers = figure(code.text, ".sgpr_count:");
  code.spill_bytes = 4 * figure(code.text, ".vgpr_spill_count:");
  return code;
}

}  // namespace kl::cpu::watch
