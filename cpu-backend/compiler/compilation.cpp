#include "cpu-backend/compiler/compilation.h"

#include <llvm/IR/DebugInfoMetadata.h>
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

Compilation::Compilation(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts)
    : program(program),
      options(program.options),
      kernel(kernel),
      facts(facts),
      target(options),
      optimiser(target.machine()) {
  context.setDiagnosticHandler(std::make_unique<ThrowOnError>());
}

bool Compilation::lacks_items() const {
  if (layout.tiling.grouped) return *max_element(layout.tiling.capacity) < 3;
  return facts.few_items && options.vector_width == 0;
}

std::uint64_t Compilation::reserve_scratch(std::uint64_t bytes, std::uint64_t alignment) {
  require_alignment(alignment);
  const std::uint64_t offset = alignTo(layout.fixed_scratch, alignment);
  layout.fixed_scratch = offset + bytes;
  return offset;
}

void Compilation::remark(const Instruction* where, const char* kind, const Twine& text) {
  Remark note{.kind = kind, .text = text.str()};
  if (const DILocation* location = where ? where->getDebugLoc().get() : nullptr;
      location && location->getLine()) {
    note.file = location->getFilename();
    note.line = location->getLine();
  } else if (const DISubprogram* function = item->getSubprogram()) {
    note.file = function->getFilename();
    note.line = function->getLine();
  }
  if (!is_contained(remarks, note)) remarks.push_back(std::move(note));
}

}  // namespace kl::cpu
