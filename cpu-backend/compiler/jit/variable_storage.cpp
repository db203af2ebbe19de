#include "cpu-backend/compiler/jit/variable_storage.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <bit>
#include "cpu-backend/compiler/guarded_run.h"
#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/program_variables.h"
#include "cpu-backend/compiler/jit/loader.h"
#include "cpu-backend/compiler/jit/pipeline.h"

namespace kl::cpu {
namespace {

std::string compile_variables(const ProgramIr& program) {
  Tools tools(program.options);
  auto module =
      llvm::parseBitcodeFile(llvm::MemoryBufferRef(program.bitcode, "variables"), tools.llvm_context);
  if (!module) throw CompileError(toString(module.takeError()));
  llvm::StripDebugInfo(**module);
  keep_only_variables(**module);
  tools.target.adopt(**module);
  return tools.target.emit_object(**module);
}

void construct(const ProgramIr& program, const KernelInfo& constructor, void* const* variables) {
  Version version;
  run_guarded([&] {
    version = compile_version(program, constructor, Specialisation::general(constructor, {1, 1, 1}));
  });
  const LoadedCode code = load_objects(version.objects, variables);
  const LaunchGeometry one_item;
  std::vector<std::byte> scratch(version.layout.fixed_scratch + scratch_margin +
                                 2 * version.layout.alignment);
  const auto start = llvm::alignAddr(scratch.data(), llvm::Align(PreparedLaunch::scratch_alignment));
  code.entry(nullptr, &one_item, std::bit_cast<std::byte*>(start), 0, 1);
}

}  // namespace

void* const* VariableStorage::addresses() {
  const std::scoped_lock lock(mutex_);
  if (addresses_ || program_->variable_bytes == 0) return addresses_.get();
  std::string object;
  run_guarded([&] { object = compile_variables(*program_); });
  const std::shared_ptr<void* const> loaded = load_variables(object);
  for (const KernelInfo& constructor : program_->constructors)
    construct(*program_, constructor, loaded.get());
  addresses_ = loaded;
  return addresses_.get();
}

}  // namespace kl::cpu
