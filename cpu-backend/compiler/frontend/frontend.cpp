#include "cpu-backend/compiler/frontend/frontend.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "cpu-backend/compiler/cache/disk_cache.h"
#include "cpu-backend/compiler/frontend/clang_compile.h"
#include "cpu-backend/compiler/frontend/kernel_info.h"
#include "cpu-backend/compiler/frontend/leniency.h"
#include "cpu-backend/compiler/frontend/source_cache.h"
#include "cpu-backend/compiler/guarded_run.h"
#include "cpu-backend/compiler/reachable.h"
#include "cpu-backend/compiler/spirv/translate.h"

namespace kl::cpu {
namespace {

std::string write_bitcode(const llvm::Module& module) {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return bitcode;
}

BuildError unreadable(llvm::Error error) {
  return BuildError("error: unreadable program binary: " + toString(std::move(error)) + "\n");
}

std::vector<llvm::Constant*> kernels_and_variables(llvm::Module& module) {
  std::vector<llvm::Constant*> roots;
  for (llvm::GlobalValue& global : module.global_values()) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&global);
    if (!function || function->getCallingConv() == llvm::CallingConv::SPIR_KERNEL) roots.push_back(&global);
  }
  return roots;
}

std::unique_ptr<llvm::Module> read_bitcode(const ProgramBinary& binary, llvm::LLVMContext& context) {
  auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(binary.bitcode, "program"), context);
  if (!module) throw unreadable(module.takeError());
  return std::move(*module);
}

std::string link_bitcode(std::span<const ProgramBinary> inputs) {
  if (inputs.size() == 1) return inputs.front().bitcode;
  std::string log;
  llvm::LLVMContext context;
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* diagnostic, void* text) {
        llvm::raw_string_ostream stream(*static_cast<std::string*>(text));
        llvm::DiagnosticPrinterRawOStream printer(stream);
        printer << llvm::LLVMContext::getDiagnosticMessagePrefix(diagnostic->getSeverity()) << ": ";
        diagnostic->print(printer);
        printer << "\n";
      },
      &log);
  const auto whole = read_bitcode(inputs.front(), context);
  llvm::Linker linker(*whole);
  for (const ProgramBinary& input : inputs.subspan(1)) {
    if (linker.linkInModule(read_bitcode(input, context))) throw BuildError(log);
  }
  return write_bitcode(*whole);
}

/// The back end compiles a program as a whole, so a liberty is taken only if every part allows it.
CodeOptions merge_options(std::span<const ProgramBinary> inputs, const CodeOptions& linker) {
  CodeOptions merged = linker;
  merged.fast_math = merged.mad_enable = merged.flush_denormals = true;
  for (const ProgramBinary& input : inputs) {
    const CodeOptions own = parse_options(input.options, Stage::compile).code;
    const bool open = input.kind != ProgramBinary::Kind::library;
    merged.fast_math &= own.fast_math || (open && linker.fast_math);
    merged.mad_enable &= own.mad_enable || (open && linker.mad_enable);
    merged.flush_denormals &= own.flush_denormals || (open && linker.flush_denormals);
    merged.optimise &= own.optimise;
    merged.arg_info |= own.arg_info;
    merged.specialise &= own.specialise;
    merged.use_cache &= own.use_cache;
    if (merged.threads == 0) merged.threads = own.threads;
    if (!merged.tactic) merged.tactic = own.tactic;
    if (merged.cpu.empty()) merged.cpu = own.cpu;
    if (merged.sub_group_size == default_sub_group_size) merged.sub_group_size = own.sub_group_size;
    if (merged.vector_width == 0) {
      merged.vector_width = own.vector_width;
      merged.strands = own.strands;
    }
  }
  return merged;
}

}  // namespace

CompiledObject compile(std::string_view source, std::span<const Header> headers,
                       const BuildOptions& options) {
  const SourceCache cache(options.code.use_cache ? DiskCache::shared() : nullptr, source, headers,
                          clang_arguments(options));
  std::optional<CompiledSource> result = cache.find();
  const bool cached = result.has_value();
  if (!cached) {
    FileProbes probes;
    result.emplace();
    run_guarded([&] {
      llvm::LLVMContext context;
      result->bitcode =
          write_bitcode(*run_clang(source, headers, options, probes.watch(), context, result->log));
    });
    cache.store(*result, probes);
  }
  return {.object = {.options = spell(options.code), .bitcode = std::move(result->bitcode)},
          .log = std::move(result->log),
          .cached = cached};
}

ProgramBinary compile(const spirv::Module& module, const spirv::Constants& constants,
                      const BuildOptions& options) {
  const spirv::Liberties liberties{
      .fast_math = options.code.fast_math,
      .exact_division = llvm::is_contained(options.clang, "-cl-fp32-correctly-rounded-divide-sqrt"),
      .needs_whole_groups = llvm::is_contained(options.clang, "-cl-uniform-work-group-size")};
  ProgramBinary object{.options = spell(options.code)};
  run_guarded([&] {
    llvm::LLVMContext context;
    const auto translated = spirv::translate(module, constants, liberties, context);
    loosen_rules(*translated);
    object.bitcode = write_bitcode(*translated);
  });
  return object;
}

ProgramBinary link(std::span<const ProgramBinary> inputs, const BuildOptions& options) {
  std::string bitcode;
  run_guarded([&] { bitcode = link_bitcode(inputs); });
  using enum ProgramBinary::Kind;
  const auto library_kind = options.enable_link_options ? open_library : library;
  return {.kind = options.create_library ? library_kind : executable,
          .options = spell(merge_options(inputs, options.code)),
          .bitcode = std::move(bitcode)};
}

ProgramIr load(const ProgramBinary& binary, const CodeOptions& options) {
  ProgramIr program{.bitcode = binary.bitcode, .options = options};
  run_guarded([&] {
    llvm::LLVMContext context;
    auto lazy = llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(binary.bitcode, "program"), context);
    if (!lazy) throw unreadable(lazy.takeError());
    llvm::Module& module = **lazy;
    // Programs include whole libraries of functions, which each later step would read again.
    const bool has_dropped = keep_reachable(module, kernels_and_variables(module));
    describe_program(module, program);
    if (has_dropped) program.bitcode = write_bitcode(module);
  });
  return program;
}

ProgramIr build(std::string_view source, std::string_view options) {
  const BuildOptions parsed = parse_options(options, Stage::compile);
  return load(compile(source, {}, parsed).object, parsed.code);
}

}  // namespace kl::cpu
