// A subroutine is a function that stays a call, because a copy at each call would take too long to compile.
// It takes values, and returns a struct of values. It has no private memory and touches none of its caller's,
// asks for no id, and waits for nobody. Its parameters are its own, and not those of `Param`.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Module.h>

namespace kl::cpu {

/// Declares one, to be given a body.
llvm::Function* create_subroutine(llvm::FunctionType* type, const llvm::Twine& name, llvm::Module& module);

bool is_subroutine(const llvm::Function& function);

/// The one that `instruction` calls, if it is such a call.
llvm::Function* called_subroutine(const llvm::Instruction& instruction);

/// The subroutines that `function` reaches, each after those that it calls, and then `function` itself.
llvm::SmallVector<llvm::Function*> with_subroutines(llvm::Function& function);

/// Erases the subroutines that `function` does not reach.
void drop_unreached_subroutines(llvm::Function& function);

/// A parameter that stands for a piece of the caller's private memory. There are many, so the wide form takes
/// each as a vector, and is not made anew for those that happen to be uniform at one call.
void mark_piece(llvm::Argument& parameter);
bool is_piece(const llvm::Argument& parameter);

/// What callers need to know to choose their lanes.
struct SubroutineSummary {
  double scalar_cost = 0;
  double vector_cost = 0;  ///< when all its parameters vary
  bool has_wide_form = true;
};

void set_summary(llvm::Function& subroutine, const SubroutineSummary& summary);
SubroutineSummary summary_of(const llvm::Function& subroutine);

}  // namespace kl::cpu
