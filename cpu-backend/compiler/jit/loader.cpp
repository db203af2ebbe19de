#include "cpu-backend/compiler/jit/loader.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "cpu-backend/builtins/linking/link.h"
#include "cpu-backend/compiler/diagnostics.h"
#include "cpu-backend/compiler/ir/program_variables.h"
#include "cpu-backend/compiler/ir/run_time_check.h"
#include "cpu-backend/compiler/jit/emit_objects.h"
#include "cpu-backend/compiler/launch_layout.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Other threads are running the same wrong code, and a kernel has no way to fail, so this ends the process.
void stop_if_broken(int broken, const char* message) {
  if (!broken) return;
  std::fprintf(stderr, "kernel-lab-cpu: -kl-check: %s\n", message);
  std::abort();
}

void* find_symbol(StringRef name, void* const* variables) {
  if (unsigned number = 0; variables && name.consume_front(variable_prefix) && !name.getAsInteger(10, number))
    return variables[number];
  return name == check_function_name ? reinterpret_cast<void*>(&stop_if_broken) : host_symbol(name);
}

/// Offers the host functions of the built-ins and of the checking mode, and nothing else of the process.
class HostSymbols : public orc::DefinitionGenerator {
public:
  explicit HostSymbols(void* const* variables) : variables_(variables) {}

  Error tryToGenerate(orc::LookupState&, orc::LookupKind, orc::JITDylib& library, orc::JITDylibLookupFlags,
                      const orc::SymbolLookupSet& wanted) override {
    orc::SymbolMap found;
    for (const auto& [name, flags] : wanted)
      if (void* address = find_symbol(*name, variables_))
        found[name] = {orc::ExecutorAddr::fromPtr(address), JITSymbolFlags::Exported};
    return found.empty() ? Error::success() : library.define(orc::absoluteSymbols(std::move(found)));
  }

private:
  void* const* variables_;
};

struct Linker {
  Linker() : session(cantFail(orc::SelfExecutorProcessControl::Create())), layer(session) {
    session.setErrorReporter([this](Error error) { reason = toString(std::move(error)); });
  }

  /// Never destroyed: programs may release kernels from their own static destructors.
  static Linker& shared() {
    static auto* linker = new Linker;
    return *linker;
  }

  std::recursive_mutex mutex;
  orc::ExecutionSession session;
  orc::ObjectLinkingLayer layer;
  std::uint64_t libraries = 0;
  std::string reason;  ///< why the latest link failed
};

void unload(orc::JITDylib* library) {
  Linker& linker = Linker::shared();
  const std::scoped_lock lock(linker.mutex);
  consumeError(linker.session.removeJITDylib(*library));
}

std::shared_ptr<orc::JITDylib> add_library(ArrayRef<std::string> objects, void* const* variables) {
  Linker& linker = Linker::shared();
  const std::scoped_lock lock(linker.mutex);
  const std::shared_ptr<orc::JITDylib> library(
      &linker.session.createBareJITDylib(std::to_string(linker.libraries++)), unload);
  library->addGenerator(std::make_unique<HostSymbols>(variables));
  for (const std::string& object : objects)
    if (Error error = linker.layer.add(*library, MemoryBuffer::getMemBufferCopy(object)))
      throw CompileError(toString(std::move(error)));
  return library;
}

/// Links what `symbol` needs.
orc::ExecutorAddr address_in(orc::JITDylib& library, StringRef symbol) {
  Linker& linker = Linker::shared();
  const std::scoped_lock lock(linker.mutex);
  linker.reason.clear();
  auto found = linker.session.lookup({&library}, symbol);
  if (!found) throw CompileError(toString(found.takeError()) + ": " + linker.reason);
  return found->getAddress();
}

}  // namespace

LoadedCode load_objects(const std::vector<std::string>& objects, void* const* variables) {
  const auto library = add_library(objects, variables);
  LoadedCode code{address_in(*library, entry_name).toPtr<PreparedLaunch::Entry>(), library};
  for (std::size_t object = 0; object < objects.size(); ++object)
    code.anchors.push_back(address_in(*library, anchor_name(object)).getValue());
  return code;
}

std::shared_ptr<void* const> load_variables(const std::string& object) {
  const auto library = add_library(object, nullptr);
  return {library, address_in(*library, variable_table_name).toPtr<void* const*>()};
}

}  // namespace kl::cpu
