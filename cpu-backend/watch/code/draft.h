#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstddef>

#include <llvm/ADT/SmallVectorExtras.h>
#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"
#include "cpu-backend/watch/port.h"
#include "cpu-backend/watch/request.h"
#include "cpu-backend/watch/tables.h"

namespace kl::cpu::watch {

/// A kernel on its way to watched code. `function` is a `Step` that cannot yet stop.
struct Draft {
  const ProgramContext& context;
  Use use;
  llvm::Function& function;
  Tables tables;
  std::vector<llvm::Value*> objects;  ///< what stands for each of the tables' objects in the IR
  llvm::DenseMap<const llvm::Instruction*, std::uint32_t> joined_sizes{};  ///< see `Site::joined_size`

  llvm::Value* args() const { return function.getArg(0); }
  llvm::Value* port() const { return function.getArg(1); }

  bool tracks_marks() const { return use == Use::check || use == Use::trace; }

  /// `offset` is that of a member of `Port`.
  llvm::Value* field(llvm::IRBuilderBase& b, std::size_t offset) const;
  llvm::Value* call_hook(llvm::IRBuilderBase& b, std::size_t offset, std::uint32_t number,
                         llvm::ArrayRef<llvm::Value*> arguments = {}, llvm::Type* result = nullptr) const;
  std::uint32_t add_site(Site site);
};

/// Hooks are called by name until this, since the ordinary passes allow no call through a pointer.
void bind_hooks(llvm::Function& function);

/// An instruction that the optimiser left without a line takes that of a user, or of a neighbour.
Place place_of(const llvm::Instruction& instruction);
Place place_of(const llvm::DILocalVariable& variable);
Place place_of(const llvm::Function& function);

/// The name in the source of the function that an instruction calls; empty for anything else.
llvm::StringRef callee_name(const llvm::Instruction& instruction);

unsigned lanes_of(const llvm::Type* type);

/// Where to insert code that runs before `before`, on the rare occasions when `condition` holds.
llvm::Instruction* rarely(llvm::Value* condition, llvm::Instruction* before);

}  // namespace kl::cpu::watch
