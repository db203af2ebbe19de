#pragma once

#include <llvm/IR/Module.h>

namespace kl::cpu {

/// Replaces each call of `printf` by one of `__kl_host_printf`, which is `print_formatted`.
void lower_printf(llvm::Module& module);

}  // namespace kl::cpu
