#include "cpu-backend/compiler/jit.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

#include <mutex>

#include "cpu-backend/builtins/link.h"
#include "cpu-backend/compiler/kernel_code.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Offers the built-ins' host functions, and nothing else of the process.
class HostSymbols : public orc::DefinitionGenerator {
public:
  Error tryToGenerate(orc::LookupState&, orc::LookupKind, orc::JITDylib& library, orc::JITDylibLookupFlags,
                      const orc::SymbolLookupSet& wanted) override {
    orc::SymbolMap found;
    for (const auto& [name, flags] : wanted)
      if (void* address = host_symbol(*name))
        found[name] = {orc::ExecutorAddr::fromPtr(address), JITSymbolFlags::Exported};
    return found.empty() ? Error::success() : library.define(orc::absoluteSymbols(std::move(found)));
  }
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

}  // namespace

LoadedCode load_object(std::string_view object) {
  Linker& linker = Linker::shared();
  const std::scoped_lock lock(linker.mutex);
  const std::shared_ptr<orc::JITDylib> library(
      &linker.session.createBareJITDylib(std::to_string(linker.libraries++)), unload);
  library->addGenerator(std::make_unique<HostSymbols>());
  if (Error error = linker.layer.add(*library, MemoryBuffer::getMemBufferCopy(object)))
    throw CompileError(toString(std::move(error)));
  linker.reason.clear();
  auto entry = linker.session.lookup({library.get()}, entry_name);
  if (!entry) throw CompileError(toString(entry.takeError()) + ": " + linker.reason);
  return {entry->getAddress().toPtr<PreparedLaunch::Entry>(), library};
}

}  // namespace kl::cpu
