#include "cpu-backend/compiler/target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <mutex>

#include "cpu-backend/compiler/kernel_code.h"

using namespace llvm;

namespace kl::cpu {
namespace {

std::string processor(const CodeOptions& options) {
  return options.cpu.empty() ? sys::getHostCPUName().str() : options.cpu;
}

std::string features(const CodeOptions& options) {
  static const std::string host = [] {
    std::vector<std::string> list;
    for (const auto& feature : sys::getHostCPUFeatures())
      list.push_back((feature.second ? "+" : "-") + feature.first().str());
    sort(list);
    return join(list, ",") + ",";
  }();
  // Without these, LLVM turns the gathers that the vectoriser chose into a branch for each lane on AMD
  // processors, and splits 512-bit operations on Intel's.
  return (options.cpu.empty() ? host : "") + "+fast-gather,-prefer-256-bit";
}

std::string emit(TargetMachine& machine, Module& module, CodeGenFileType type) {
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    throw CompileError("LLVM cannot generate code for this processor");
  passes.run(module);
  return text.str().str();
}

}  // namespace

void initialise_native_target() {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
  });
}

Target::Target(const CodeOptions& options) {
  initialise_native_target();
  const Triple triple(sys::getProcessTriple());
  std::string error;
  const llvm::Target* target = TargetRegistry::lookupTarget(triple, error);
  if (!target) throw CompileError(error);
  TargetOptions settings;
  settings.MCOptions.OutputAsmVariant = 1;  // Intel syntax
  settings.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DisableDwarfDirectory;
  machine_.reset(target->createTargetMachine(
      triple, processor(options), features(options), settings, Reloc::PIC_, CodeModel::Small,
      options.optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::None));

  const auto has = [&](StringRef list) { return machine_->getMCSubtargetInfo()->checkFeatures(list); };
  if (has("+avx512f,+avx512vl,+avx512bw,+avx512dq"))
    traits_ = {
        .vector_bytes = 64, .registers = 32, .mask_registers = true, .masked_words = true, .gathers = true};
  else if (has("+avx"))
    traits_ = {.vector_bytes = 32, .masked_words = true, .gathers = has("+avx2")};
}

Target::~Target() = default;

std::string Target::identity(const CodeOptions& options) {
  return processor(options) + " " + features(options);
}

unsigned Target::saving_convention() const {
  // The first saves sixteen of AVX-512's registers; the second saves all others, but only their low halves
  // there.
  return traits_.mask_registers ? CallingConv::Intel_OCL_BI : CallingConv::PreserveAll;
}

void Target::adopt(Module& module) const {
  module.setTargetTriple(machine_->getTargetTriple());
  module.setDataLayout(machine_->createDataLayout());
  for (Function& function : module) {
    function.setCallingConv(CallingConv::C);
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction)) call->setCallingConv(CallingConv::C);
  }
}

std::string Target::emit_object(Module& module) const {
  return emit(*machine_, module, CodeGenFileType::ObjectFile);
}

std::string Target::emit_assembly(Module& module) const {
  return emit(*machine_, module, CodeGenFileType::AssemblyFile);
}

}  // namespace kl::cpu
