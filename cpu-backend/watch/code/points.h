#pragma once

#include "cpu-backend/watch/code/draft.h"

namespace kl::cpu::watch {

/// Chooses the kernel's points, and leaves a placeholder at each. Loops get their test of `Port::fuel`.
void choose_points(Draft& draft);

/// Makes the function a whole `Step`: it returns at each placeholder, can go on from there, and keeps what it
/// needs for that in the frame. `held` has an entry for each object: null, or the variable in the module.
void make_resumable(llvm::Function& function, Tables& tables, llvm::ArrayRef<llvm::Constant*> held);

}  // namespace kl::cpu::watch
