#pragma once

#include <llvm/IR/Instructions.h>

#include "cpu-backend/compiler/analysis/footprint.h"
#include "cpu-backend/compiler/ir/context.h"

namespace kl::cpu {

/// A work-item function, and its dimension if it takes one.
struct Question {
  llvm::Function* function = nullptr;
  llvm::SmallVector<llvm::Value*, 1> arguments;

  bool operator==(const Question&) const = default;
};

/// A function's form as a subroutine. The caller reads the pieces of private memory that it would touch,
/// passes them as values, and writes back those that change. Its arrays can then still become registers.
struct Subroutine {
  llvm::Function* function = nullptr;
  Footprint footprint;
  /// The caller asks these, and passes the answers.
  llvm::SmallVector<Question, 0> questions;
};

/// What binding calls inside a function has assumed of that function's own pointer parameters.
struct Assumptions {
  bool are_allowed = true;     ///< or else nothing is assumed, since no caller will check it
  bool are_apart = false;      ///< no two of them lead to the same bytes
  bool are_in_bounds = false;  ///< pieces are read and written back that the source may leave alone
};

/// Makes a subroutine of `body`, if it can be one. `body` has had its calls bound or expanded, and is used
/// up.
std::optional<Subroutine> make_subroutine(llvm::Function& body, const Assumptions& assumed,
                                          const ProgramContext& context);

/// The same for a subroutine that takes references, which almost any function without a barrier can be.
std::optional<Subroutine> make_referring_subroutine(llvm::Function& body, const ProgramContext& context);

/// Replaces `call` with one of `subroutine`, if what its pointers lead to is known well enough for that.
/// `assumed` is null in a kernel, whose parameters are no such unknowns.
bool bind_call(llvm::CallInst& call, const Subroutine& subroutine, Assumptions* assumed);

}  // namespace kl::cpu
