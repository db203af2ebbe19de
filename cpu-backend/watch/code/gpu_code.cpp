#include "cpu-backend/watch/code/gpu_code.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <boost/algorithm/string/replace.hpp>

#include <regex>
#include "cpu-backend/compiler/guarded_run.h"
#include "cpu-backend/compiler/passes/inline_calls.h"
#include "cpu-backend/compiler/passes/load_kernel.h"
#include "cpu-backend/watch/code/subject.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

constexpr unsigned amd_constant_space = 4;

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

/// Address spaces are numbered otherwise on a GPU. They are a part of every type, and only the text lets them
/// all be changed at once.
std::unique_ptr<Module> renumber_spaces(Module& module, const TargetMachine& machine, bool is_amd) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(DataLayout());
  std::string text;
  raw_string_ostream(text) << module;
  // Private and generic pointers both become flat ones, so a cast between them is no cast.
  const std::regex private_cast(
      R"(addrspacecast (ptr %\S+ to ptr addrspace\(4\)|ptr addrspace\(4\) %\S+ to ptr(?! addrspace)))");
  if (text.find("addrspacecast") != std::string::npos)
    text = std::regex_replace(text, private_cast, "bitcast $1");
  boost::replace_all(text, " addrspace(4)", "");
  boost::replace_all(text, " addrspace(2)", is_amd ? " addrspace(4)" : " addrspace(1)");

  SMDiagnostic fault;
  auto parsed = parseAssemblyString(text, fault, module.getContext());
  if (!parsed) throw CompileError("the kernel cannot be compiled for a GPU: " + fault.getMessage().str());
  parsed->setDataLayout(machine.createDataLayout());
  return parsed;
}

class Porter {
public:
  Porter(Function& kernel, bool is_amd, const Extent& local)
      : kernel_(kernel), is_amd_(is_amd), local_(local), b_(kernel.getContext()) {}

  void run() {
    kernel_.setCallingConv(is_amd_ ? CallingConv::AMDGPU_KERNEL : CallingConv::PTX_Kernel);
    const std::string size = std::to_string(local_[0] * local_[1] * local_[2]);
    if (is_amd_) kernel_.addFnAttr("amdgpu-flat-work-group-size", size + "," + size);
    for (Argument& argument : kernel_.args())
      if (is_amd_) argument.removeAttr(Attribute::ByVal);
    for (Instruction& instruction : make_early_inc_range(instructions(kernel_))) {
      b_.SetInsertPoint(&instruction);
      auto* call = dyn_cast<CallInst>(&instruction);
      Value* replacement = nullptr;
      if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && is_amd_) {
        replacement =
            b_.CreateAddrSpaceCast(b_.CreateAlloca(variable->getAllocatedType()), variable->getType());
      } else if (call && !isa<IntrinsicInst>(call)) {
        replacement = port(*call);
      } else {
        continue;
      }
      if (!instruction.use_empty()) instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }

private:
  Value* call(const Twine& name, Type* result, ArrayRef<Value*> arguments = {}) {
    SmallVector<Type*> types(arguments.size(), b_.getInt32Ty());
    return b_.CreateCall(
        kernel_.getParent()->getOrInsertFunction(name.str(), FunctionType::get(result, types, false)),
        arguments);
  }

  Value* read(const char* on_amd, const char* on_nvidia, unsigned d) {
    const Twine axis("xyz"[d]);
    return b_.CreateZExt(
        is_amd_ ? call(Twine("llvm.amdgcn.") + on_amd + "." + axis, b_.getInt32Ty())
                : call(Twine("llvm.nvvm.read.ptx.sreg.") + on_nvidia + "." + axis, b_.getInt32Ty()),
        b_.getInt64Ty());
  }

  Value* group_count(unsigned d) {
    if (!is_amd_) return read("", "nctaid", d);
    Value* hidden = call("llvm.amdgcn.implicitarg.ptr", b_.getPtrTy(amd_constant_space));
    return b_.CreateZExt(b_.CreateLoad(b_.getInt32Ty(), b_.CreateConstGEP1_32(b_.getInt32Ty(), hidden, d)),
                         b_.getInt64Ty());
  }

  /// Null for any other function.
  Value* along(StringRef name, unsigned d) {
    Value* size = b_.getInt64(local_[d]);
    if (name == "get_local_size" || name == "get_enqueued_local_size") return size;
    if (name == "get_global_offset") return b_.getInt64(0);
    if (name == "get_local_id") return read("workitem.id", "tid", d);
    if (name == "get_group_id") return read("workgroup.id", "ctaid", d);
    if (name == "get_num_groups") return group_count(d);
    if (name == "get_global_size") return b_.CreateMul(group_count(d), size);
    if (name != "get_global_id") return nullptr;
    return b_.CreateAdd(b_.CreateMul(along("get_group_id", d), size), along("get_local_id", d));
  }

  Value* barrier() {
    if (!is_amd_) return call("llvm.nvvm.barrier.cta.sync.aligned.all", b_.getVoidTy(), b_.getInt32(0));
    const SyncScope::ID group = kernel_.getContext().getOrInsertSyncScopeID("workgroup");
    b_.CreateFence(AtomicOrdering::Release, group);
    call("llvm.amdgcn.s.barrier", b_.getVoidTy());
    return b_.CreateFence(AtomicOrdering::Acquire, group);
  }

  Value* port(CallInst& old) {
    const StringRef name = callee_name(old);
    if (name == "barrier") return barrier();
    if (name == "get_work_dim") return b_.getInt32(3);
    // The host's functions serve rare arguments, and `printf`.
    if (name.starts_with("__kl_host_"))
      return old.getOperand(0)->getType() == old.getType() ? old.getOperand(0)
                                                           : Constant::getNullValue(old.getType());
    Value* result = along(name, 0);
    if (!result)
      throw CompileError("LLVM's figures leave out kernels that use sub-groups or test generic pointers");
    for (unsigned d = 1; d < 3; ++d)
      result = b_.CreateSelect(b_.CreateICmpEQ(old.getOperand(0), b_.getInt32(d)), along(name, d), result);
    return result;
  }

  Function& kernel_;
  const bool is_amd_;
  const Extent& local_;
  IRBuilder<> b_;
};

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
  if (any_of(info.args, [](const ArgInfo& arg) { return arg.kind == ArgKind::image; }))
    throw CompileError("LLVM's figures leave out kernels that use images");
  GpuCode code;
  run_guarded([&] {
    const bool is_amd = processor.starts_with("gfx");
    const std::unique_ptr<TargetMachine> machine = machine_for(processor, is_amd);
    Tools tools(program.options);
    const ProgramContext context(program, info, tools);
    SourceKernel kernel = load_kernel(context);
    StripDebugInfo(*kernel.module);
    inline_calls(kernel, context);
    const std::unique_ptr<Module> module = renumber_spaces(*kernel.module, *machine, is_amd);
    Porter(*module->getFunction(info.name), is_amd, local).run();
    code.text = optimise_and_emit(*module, *machine);
  });
  code.registers = figure(code.text, ".vgpr_count:");
  code.scalar_registers = figure(code.text, ".sgpr_count:");
  code.spill_bytes = 4 * figure(code.text, ".vgpr_spill_count:");
  return code;
}

}  // namespace kl::cpu::watch
