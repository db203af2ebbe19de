#include "cpu-backend/compiler/reachable.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include "cpu-backend/compiler/diagnostics.h"

using namespace llvm;

namespace kl::cpu {

bool keep_reachable(Module& module, ArrayRef<Constant*> roots) {
  SetVector<Constant*> reached(roots.begin(), roots.end());
  const auto add_operands = [&](User& user) {
    for (Value* operand : user.operands())
      if (auto* constant = dyn_cast<Constant>(operand); constant && !isa<ConstantData>(constant))
        reached.insert(constant);
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (unsigned i = 0; i < reached.size(); ++i) {
    add_operands(*reached[i]);
    auto* function = dyn_cast<Function>(reached[i]);
    if (!function) continue;
    if (Error error = function->materialize()) throw CompileError(toString(std::move(error)));
    for (Instruction& instruction : instructions(function)) add_operands(instruction);
  }
  bool has_dropped = false;
  for (Function& function : module) {
    function.setComdat(nullptr);
    if (reached.contains(&function)) continue;
    has_dropped |= !function.isDeclaration();
    function.deleteBody();
  }
  if (Error error = module.materializeAll()) throw CompileError(toString(std::move(error)));
  for (Function& function : make_early_inc_range(module))
    if (!reached.contains(&function) && function.use_empty()) function.eraseFromParent();
  return has_dropped;
}

}  // namespace kl::cpu
