// A subroutine is a function that stays a call, because a copy at each call would take too long to compile.
// It takes values, and returns a struct of values. It asks for no id and has no barrier. Its parameters are
// its own, and not those of `Param`. Unless it takes references, it has no private memory, touches none of
// its caller's, and has no atomics.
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

/// The element by which the arrays that go by reference are interleaved.
inline constexpr std::uint64_t shared_word = 4;

/// Such a subroutine's last two parameters are poison until `interleave_shared_arrays` uses them: the
/// work-item's copy of the first shared word, and how many copies each word has.
void mark_references(llvm::Function& subroutine);
bool takes_references(const llvm::Function& function);
llvm::Argument* own_memory(const llvm::Function& subroutine);
llvm::Argument* slot_count(const llvm::Function& subroutine);
bool is_own_memory(const llvm::Value& value);
/// Builds that count into all of them, as soon as it is known. Later calls of this change nothing.
void bind_slot_counts(llvm::Module& module, std::uint64_t slots);

/// A subroutine that uses the result of an atomic or volatile access, and so may wait for another work-item.
void mark_waiting(llvm::Function& subroutine);
bool calls_waiting(const llvm::Instruction& instruction);

/// What callers need to know to choose their lanes.
struct SubroutineSummary {
  double scalar_cost = 0;
  double vector_cost = 0;  ///< when its parameters vary, but for references
  bool has_wide_form = true;
};

void set_summary(llvm::Function& subroutine, const SubroutineSummary& summary);
SubroutineSummary summary_of(const llvm::Function& subroutine);

}  // namespace kl::cpu
