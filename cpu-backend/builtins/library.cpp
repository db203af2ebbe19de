#include "cpu-backend/builtins/library.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>

#include <stdexcept>

#include "cpu-backend/builtins/mangled_name.h"

extern "C" const char kl_library_begin[], kl_library_end[];

namespace kl::cpu {
namespace {

std::unique_ptr<llvm::Module> open_lazily(llvm::LLVMContext& context) {
  const llvm::StringRef bitcode(&kl_library_begin[0], &kl_library_end[0] - &kl_library_begin[0]);
  return llvm::cantFail(llvm::getLazyBitcodeModule({bitcode, "built-ins"}, context));
}

void make_internal(llvm::Module& program, const llvm::StringSet<>& linked) {
  for (const auto& symbol : linked)
    program.getNamedValue(symbol.first())->setLinkage(llvm::Function::InternalLinkage);
}

}  // namespace

Library::Library(llvm::Module& program) : program_(program), module_(open_lazily(program.getContext())) {
  module_->setTargetTriple(program.getTargetTriple());
  module_->setDataLayout(program.getDataLayout());
  for (llvm::Function& function : *module_) {
    function.removeFnAttr(llvm::Attribute::NoInline);
    // Host functions may lie anywhere in the address space.
    if (function.isDeclaration()) function.setDSOLocal(false);
  }
}

bool Library::has_family(llvm::StringRef name) {
  static const llvm::StringSet<> names = [] {
    llvm::StringSet<> found;
    llvm::LLVMContext context;
    const auto module = open_lazily(context);
    for (const llvm::Function& function : *module) {
      const auto parsed = parse_mangled_name(function.getName());
      if (parsed && !function.isDeclaration()) found.insert(parsed->name);
    }
    return found;
  }();
  return names.contains(name);
}

bool Library::defines(llvm::StringRef symbol) const {
  const llvm::Function* function = module_->getFunction(symbol);
  return function && !function->isDeclaration();
}

llvm::Function* Library::declare(llvm::StringRef symbol) {
  if (!defines(symbol)) return nullptr;
  const llvm::Function& original = *module_->getFunction(symbol);
  auto* declared = llvm::cast<llvm::Function>(
      program_.getOrInsertFunction(symbol, original.getFunctionType(), original.getAttributes()).getCallee());
  declared->setCallingConv(original.getCallingConv());
  return declared;
}

void Library::link() && {
  if (llvm::Linker::linkModules(program_, std::move(module_), llvm::Linker::LinkOnlyNeeded, make_internal))
    throw std::runtime_error("the built-in functions could not be linked into the program");
}

}  // namespace kl::cpu
