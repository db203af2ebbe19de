#include "cpu-backend/compiler/jit/emit_objects.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

#include <future>

#include "cpu-backend/compiler/analysis/code_size.h"
#include "cpu-backend/compiler/guarded_run.h"
#include "cpu-backend/compiler/launch_layout.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// The functions of one object file. The first is its anchor.
struct Share {
  std::vector<std::string> functions;
  unsigned size = 0;
};

/// Deals the functions out, the entry first and then the largest.
std::vector<Share> deal(Module& module, const TargetTraits& target) {
  SmallVector<std::pair<unsigned, Function*>> functions;
  for (Function& function : module)
    if (!function.isDeclaration()) functions.emplace_back(code_size(function, target), &function);
  std::ranges::stable_sort(functions, std::greater(), [](const auto& entry) {
    return std::pair(entry.second->getName() == entry_name, entry.first);
  });
  std::vector<Share> shares(std::min<std::size_t>(code_shares(module, target), functions.size()));
  for (const auto& [size, function] : functions) {
    const auto lightest = std::ranges::min_element(shares, {}, &Share::size);
    if (lightest->functions.empty()) function->setName(anchor_name(lightest - shares.begin()));
    lightest->functions.push_back(function->getName().str());
    lightest->size += size;
  }
  return shares;
}

/// The object files may be loaded far apart.
void share_symbols(Module& module) {
  for (GlobalObject& object : module.global_objects()) {
    if (object.isDeclaration()) continue;
    if (!object.hasName()) object.setName("unnamed");
    object.setLinkage(GlobalValue::ExternalLinkage);
    object.setVisibility(GlobalValue::DefaultVisibility);
    object.setComdat(nullptr);
  }
}

/// The first object file has the variables.
void keep_share(Module& module, const Share& share, bool has_variables) {
  for (Function& function : module) {
    if (is_contained(share.functions, function.getName())) continue;
    function.deleteBody();
    function.setDSOLocal(false);
  }
  if (has_variables) return;
  for (GlobalVariable& variable : module.globals()) {
    variable.setInitializer(nullptr);
    variable.setDSOLocal(false);
  }
}

std::string emit_share(StringRef bitcode, const Share& share, const CodeOptions& options) {
  std::string object;
  run_guarded([&] {
    Tools tools(options);
    const auto module = cantFail(getLazyBitcodeModule({bitcode, "share"}, tools.llvm_context));
    keep_share(*module, share, /*has_variables=*/false);
    cantFail(module->materializeAll());
    object = tools.target.emit_object(*module);
  });
  return object;
}

}  // namespace

std::string anchor_name(std::size_t object) {
  return object == 0 ? entry_name : "kl.part." + std::to_string(object);
}

std::vector<std::string> emit_objects(Module& module, const Tools& tools) {
  const std::vector<Share> shares = deal(module, tools.target.traits());
  if (shares.size() == 1) return {tools.target.emit_object(module)};
  share_symbols(module);
  // LLVM's contexts are for one thread each, and share nothing. The others own their input, since a fatal
  // error leaves this frame without waiting for them.
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream, /*ShouldPreserveUseListOrder=*/true);
  std::vector<std::future<std::string>> others;
  for (const Share& share : drop_begin(shares))
    others.push_back(std::async(std::launch::async, [bitcode, share, options = tools.options] {
      return emit_share(bitcode, share, options);
    }));
  keep_share(module, shares.front(), /*has_variables=*/true);
  std::vector<std::string> objects{tools.target.emit_object(module)};
  for (auto& object : others) objects.push_back(object.get());
  return objects;
}

}  // namespace kl::cpu
