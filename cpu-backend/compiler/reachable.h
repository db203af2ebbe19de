#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Module.h>

namespace kl::cpu {

/// Reads the bodies that `roots` can reach in a lazily loaded module, and drops the others. Says whether
/// there were others. Throws `CompileError` if a body cannot be read.
bool keep_reachable(llvm::Module& module, llvm::ArrayRef<llvm::Constant*> roots);

}  // namespace kl::cpu
