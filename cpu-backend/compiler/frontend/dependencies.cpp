#include "cpu-backend/compiler/frontend/dependencies.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "cpu-backend/builtins/linking/link.h"
#include "cpu-backend/compiler/frontend/frontend.h"

namespace kl::cpu {
namespace {

std::string quoted_name(const llvm::GlobalValue& global) {
  llvm::StringRef name = global.getName();
  // Clang keeps the body of a kernel in a twin that other kernels can call.
  name.consume_front("__clang_ocl_kern_imp_");
  return "'" + llvm::demangle(name) + "'";
}

class Walk {
public:
  std::vector<const llvm::GlobalValue*> found;

  void visit(const llvm::Value& value) {
    if (llvm::isa<llvm::InlineAsm>(value)) fail("inline assembly is not supported");
    const auto* constant = llvm::dyn_cast<llvm::Constant>(&value);
    if (!constant || llvm::isa<llvm::ConstantData, llvm::BlockAddress>(constant)) return;
    const auto* global = llvm::dyn_cast<llvm::GlobalValue>(constant);
    if (callers_.contains(global))
      fail(quoted_name(*global) + " is recursive, which OpenCL C does not allow");
    if (!seen_.insert(constant).second) return;
    if (global) found.push_back(global);

    if (const auto* function = llvm::dyn_cast<llvm::Function>(constant)) {
      visit_function(*function);
    } else if (global && global->isDeclaration()) {
      fail("variable " + quoted_name(*global) + " is declared but never defined");
    } else {
      for (const llvm::Value* operand : constant->operands()) visit(*operand);
    }
  }

private:
  void visit_function(const llvm::Function& function) {
    if (function.isDeclaration()) {
      if (function.isIntrinsic() || is_builtin(function.getName())) return;
      const llvm::StringRef name = function.getName();
      if (name.starts_with("__enqueue_kernel") || name.starts_with("__get_kernel_"))
        fail(quoted_name(function) + " needs device queues, which this device lacks");
      fail("function " + quoted_name(function) + " is declared but never defined");
    }
    callers_.insert(&function);
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::Value* operand : instruction.operands()) {
        place_ = instruction.getDebugLoc().get();
        visit(*operand);
      }
    }
    callers_.erase(&function);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    std::string log;
    llvm::raw_string_ostream stream(log);
    if (place_)
      stream << place_->getFilename() << ':' << place_->getLine() << ':' << place_->getColumn() << ": ";
    stream << "error: " << cause << '\n';
    throw BuildError(log);
  }

  llvm::SmallPtrSet<const llvm::Constant*, 32> seen_;
  llvm::SmallPtrSet<const llvm::GlobalValue*, 8> callers_;
  const llvm::DILocation* place_ = nullptr;
};

}  // namespace

std::vector<const llvm::GlobalValue*> checked_dependencies(const llvm::Function& kernel) {
  Walk walk;
  walk.visit(kernel);
  return std::move(walk.found);
}

}  // namespace kl::cpu
