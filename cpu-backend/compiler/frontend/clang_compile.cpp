#include "cpu-backend/compiler/frontend/clang_compile.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "cpu-backend/builtins/declarations.h"
#include "cpu-backend/builtins/features.h"
#include "cpu-backend/compiler/frontend/arg_layout.h"
#include "cpu-backend/compiler/frontend/leniency.h"

// The one header that Clang needs for OpenCL C travels inside the driver.
asm(".pushsection .rodata\n"
    "kl_opencl_base_header: .incbin \"" KL_OPENCL_BASE_HEADER
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char kl_opencl_base_header[];

namespace kl::cpu {
namespace {

constexpr const char* source_name = "<source>";
constexpr const char* system_folder = "/<built-in>";
constexpr const char* header_folder = "/<headers>";

/// Generates IR, and notes on each kernel what only the syntax tree knows.
class GenerateIr : public clang::EmitLLVMOnlyAction {
public:
  using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

  std::unique_ptr<llvm::Module> module;

private:
  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    module = takeModule();
    if (module) attach_arg_layouts(getCompilerInstance().getASTContext(), *module);
  }
};

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> with_headers(
    llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files, std::span<const Header> headers) {
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  static const std::string base_header = std::string(kl_opencl_base_header) + extra_declarations;
  memory->addFile(llvm::Twine(system_folder) + "/opencl-c-base.h", 0,
                  llvm::MemoryBuffer::getMemBuffer(base_header));
  for (const Header& header : headers) {
    // Of two headers with one name the first counts, and `addFile` refuses the second.
    memory->addFile(llvm::Twine(header_folder) + "/" + header.name, 0,
                    llvm::MemoryBuffer::getMemBuffer(header.text));
  }
  auto overlay = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(files));
  overlay->pushOverlay(memory);
  return overlay;
}

}  // namespace

std::vector<std::string> clang_arguments(const BuildOptions& options) {
  const bool is_cpp = options.standard.starts_with("CLC++");
  // Clang 22 lacks OpenCL C 3.1. It is 3.0 with extensions that every version has here.
  const bool is_3_1 = options.standard == "CL3.1";
  std::string extensions = "-cl-ext=-all";
  for (const std::string_view name : language_extensions) extensions.append(",+").append(name);
  for (const std::string_view name : language_features) extensions.append(",+").append(name);

  // At -O0 Clang would mark every function as not to be inlined, which the back end cannot honour.
  std::vector<std::string> arguments{
      "-triple=spir64", "-O2", "-disable-llvm-passes", "-disable-llvm-verifier",
      // Or a constant that is out of range would fold to poison, and take its store with it.
      "-fno-strict-float-cast-overflow", "-disable-pragma-debug-crash", "-debug-info-kind=line-tables-only",
      "-dwarf-version=4", "-fdebug-compilation-dir=.", "-ferror-limit", "50", "-fbracket-depth", "2048",
      "-nostdsysteminc", "-nobuiltininc", "-internal-isystem", system_folder, "-I", header_folder,
      is_cpp ? "-xclcpp" : "-xcl", "-cl-std=" + (is_3_1 ? "CL3.0" : options.standard), extensions,
      "-cl-kernel-arg-info", "-finclude-default-header", "-fdeclare-opencl-builtins",
      "-D__OPENCL_VERSION__=310", "-DCL_VERSION_3_1=310",
      options.code.mad_enable ? "-ffp-contract=fast" : "-ffp-contract=on"};
  if (is_3_1) arguments.insert(arguments.end(), {"-U__OPENCL_C_VERSION__", "-D__OPENCL_C_VERSION__=310"});
  // Clang leaves out the macros of what it takes to need a later language, or does not know.
  const auto define = [&](std::string_view name) { arguments.push_back("-D" + std::string(name) + "=1"); };
  std::ranges::for_each(language_extensions, define);
  for (const std::string_view name : language_features) {
    const bool suits_any_language =
        name == "__opencl_c_subgroups" || name.starts_with("__opencl_c_integer_dot");
    if (suits_any_language || !options.standard.starts_with("CL1.")) define(name);
  }
  // Variables last as long as the program, and a work-item cannot wait for another to initialise one.
  if (is_cpp) arguments.insert(arguments.end(), {"-fc++-static-destructors=none", "-fno-threadsafe-statics"});
  if (!options.code.optimise) arguments.emplace_back("-relaxed-aliasing");
  if (!options.warnings_are_errors) {
    // Recent versions of Clang made errors of these, but other drivers build such kernels.
    arguments.insert(arguments.end(), {"-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
                                       "-Wno-error=implicit-int"});
  }
  arguments.insert(arguments.end(), options.clang.begin(), options.clang.end());
  return arguments;
}

bool run_action(clang::FrontendAction& action, std::string_view source, std::span<const Header> headers,
                const BuildOptions& options, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                std::string& log) {
  const std::vector<std::string> arguments = clang_arguments(options);
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const std::string& argument : arguments) words.push_back(argument.c_str());

  llvm::raw_string_ostream stream(log);
  clang::DiagnosticOptions style;
  clang::TextDiagnosticPrinter printer(stream, style);
  style.ShowPresumedLoc = style.ShowOptionNames = true;
  clang::DiagnosticsEngine option_errors(clang::DiagnosticIDs::create(), style, &printer, false);
  const auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, words, option_errors)) return false;

  const auto text = llvm::MemoryBuffer::getMemBufferCopy(source, source_name);
  invocation->getFrontendOpts().Inputs = {clang::FrontendInputFile(
      text->getMemBufferRef(),
      options.standard.starts_with("CLC++") ? clang::Language::OpenCLCXX : clang::Language::OpenCL)};
  invocation->getCodeGenOpts().MainFileName = source_name;

  clang::CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(with_headers(std::move(files), headers));
  compiler.createDiagnostics(&printer, false);
  compiler.setVerboseOutputStream(stream);
  return compiler.ExecuteAction(action);
}

std::unique_ptr<llvm::Module> run_clang(std::string_view source, std::span<const Header> headers,
                                        const BuildOptions& options,
                                        llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                                        llvm::LLVMContext& context, std::string& log) {
  GenerateIr action(&context);
  if (!run_action(action, source, headers, options, std::move(files), log) || !action.module)
    throw BuildError(log);
  // Clang takes C++ to be older than OpenCL C 2.0 in this.
  if (options.standard.starts_with("CLC++") &&
      !llvm::is_contained(options.clang, "-cl-uniform-work-group-size"))
    for (llvm::Function& function : *action.module) function.removeFnAttr("uniform-work-group-size");
  loosen_rules(*action.module);
  return std::move(action.module);
}

}  // namespace kl::cpu
