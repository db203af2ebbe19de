#pragma once

#include "cpu-backend/watch/code/draft.h"

namespace kl::cpu::watch {

/// Passes the operands and the result of a `SubGroupOperation` through the port. What is left of it is the
/// point that the caller puts in the place of `call`, which must start a block.
Exchange route_through_port(const Draft& draft, llvm::Instruction& call);

/// Expands `to_global`, `to_local` and `to_private`, once the objects are listed.
void bind_address_spaces(Draft& draft);

}  // namespace kl::cpu::watch
