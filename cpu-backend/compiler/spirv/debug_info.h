#pragma once

#include <llvm/IR/DIBuilder.h>
#include <vector>
#include "cpu-backend/compiler/spirv/module.h"

namespace kl::cpu::spirv {

/// The debug information of a translation: lines, and the types by which a watched run counts elements. A
/// module with `OpLine` gives its own lines. In any other, an instruction's is the one on which `spirv-dis`
/// prints it.
class DebugInfo {
public:
  /// Throws `ModuleError`.
  DebugInfo(const Module& source, llvm::Module& target);

  /// Makes `function` a scope for lines. `start` is the `OpFunction` that it comes from.
  /// `pointees` has what each parameter points to, or null.
  void describe(llvm::Function& function, const std::string& name, const Instruction& start,
                llvm::ArrayRef<llvm::Type*> pointees = {});
  void describe(llvm::GlobalVariable& variable, const std::string& name);
  /// For an element of the module's `instructions()`, in a function that has been described.
  llvm::DebugLoc location(const Instruction& instruction, const llvm::Function& function);
  void finish() { builder_.finalize(); }

private:
  struct Place {
    llvm::DIFile* file = nullptr;
    unsigned line = 0;
    unsigned column = 0;
  };

  void read_own_lines();
  void count_assembly_lines();
  llvm::DIType* debug_type(llvm::Type* type);
  llvm::DIType* make_debug_type(llvm::Type* type);
  const Place& place_of(const Instruction& instruction) const;

  const Module& source_;
  const llvm::DataLayout& layout_;
  llvm::DIBuilder builder_;
  llvm::DIFile* assembly_;
  std::vector<Place> places_;  ///< of each instruction
  std::map<llvm::Type*, llvm::DIType*> types_;
};

}  // namespace kl::cpu::spirv
