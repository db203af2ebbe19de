#include "cpu-backend/compiler/ir/context.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

using namespace llvm;

namespace kl::cpu {
namespace {

/// By default LLVM prints warnings, and ends the process on an error.
struct ThrowOnError : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() != DS_Error) return true;
    std::string text;
    raw_string_ostream stream(text);
    DiagnosticPrinterRawOStream printer(stream);
    diagnostic.print(printer);
    throw CompileError(text);
  }
};

}  // namespace

Tools::Tools(const CodeOptions& options) : options(options), target(options), optimiser(target.machine()) {
  llvm_context.setDiagnosticHandler(std::make_unique<ThrowOnError>());
}

ProgramContext::ProgramContext(const ProgramIr& program, const KernelInfo& kernel, Tools& tools)
    : program(program),
      options(tools.options),
      kernel(kernel),
      llvm_context(tools.llvm_context),
      target(tools.target),
      optimiser(tools.optimiser),
      remarks(tools.remarks) {}

Extent LaunchContext::group_positions(bool flat) const {
  const std::uint64_t items = volume(facts.local);
  if (joined) return {volume(*joined), 1, 1};
  if (bundle != 0) return {bundle, items, 1};
  return flat ? Extent{items, 1, 1} : facts.local;
}

bool LaunchContext::lacks_items(bool grouped) const {
  constexpr std::uint64_t shortest_vectorised_row = 3;
  if (grouped) return bundle == 0 && *max_element(facts.local) < shortest_vectorised_row;
  return facts.few_items && options.vector_width == 0;
}

}  // namespace kl::cpu
